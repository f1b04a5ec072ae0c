"""Models in and out of ARPA files."""
