"""Splits text into tokens, and writes tokens as prose. It needs no database."""
