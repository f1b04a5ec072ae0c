"""Rows and tables as files. Each appears whole, and never in place of a store or an input."""
