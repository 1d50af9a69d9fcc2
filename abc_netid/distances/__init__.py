"""How far simulated summaries lie from the observed ones."""
