"""Answers from the numbers that SQL stored, by walking a model's trie in the store or in arrays.

A logarithm is a whole number of steps of 1e-7, as it is stored, so sums are those of SQL exactly.
"""

STEPS = 1e7
# In place of the probability of a row that only leads to longer n-grams.
ABSENT = 2**31 - 1
