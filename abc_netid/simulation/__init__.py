"""A batch of proposals to their summaries and distances. Workers import nothing further down."""
