"""Keeps the rows of a data set that pass some rules, shard by shard."""
