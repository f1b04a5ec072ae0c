"""Reads users' files as passages of text, and writes tables, pages and plots."""
