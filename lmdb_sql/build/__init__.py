"""Makes models: estimation from counts, pruning, mixing and ARPA files."""
