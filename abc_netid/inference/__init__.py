"""SMC-ABC and what follows it. Only `smc` and `history` import pyABC, which is slow to load."""
