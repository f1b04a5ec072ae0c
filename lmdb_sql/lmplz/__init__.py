"""Stands in for KenLM's `lmplz`: text in, ARPA out."""
