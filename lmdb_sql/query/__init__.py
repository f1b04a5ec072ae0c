"""Answers queries from the numbers that SQL stored, in a store, in memory or in a file.

Logarithms are fixed-point, as they are stored, so their sums are exactly those of SQL.
"""

from lmdb_sql.core.constants import IMPOSSIBLE

SCALE = 1e7
"""A fixed-point logarithm is a base-10 logarithm times this."""
LOWEST = IMPOSSIBLE / 2 * SCALE
"""A sum below this has the stored logarithm of 0 in it."""
ABSENT = 2**31 - 1
"""Stands for the probability of an n-gram that is not stored, or only leads to longer ones."""
NONE = -1
"""Stands for the id of an n-gram that is not stored."""
