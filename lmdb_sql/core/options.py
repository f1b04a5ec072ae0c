"""The choices and limits that the API checks and the command line shows. Imports nothing heavy."""

import os
import re
from collections.abc import Collection, Iterable
from numbers import Integral

from lmdb_sql.core.errors import UsageError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

MAX_ORDER = 32
MAX_WEIGHT = 10**12
# Every count of a corpus then fits in 64 bits.
MAX_WEIGHTED_TOKENS = 10**18
MOST_THREADS = 4096
# Seconds to wait for a store that is in use, as in Python's sqlite3.
DEFAULT_WAIT = 5
LINE_MODES = ("auto", "wrapped", "unwrapped")
# Begins the name of the folder of a training on Spark.
JOB_PREFIX = "lmdb-sql-job-"
MEASURES = ("log-likelihood", "pmi")
# What `per` can be, and how each period is written. A week is named for its Monday.
PERIODS = {
    "hour": "%Y-%m-%d %H:00",
    "day": "%Y-%m-%d",
    "week": "%Y-%m-%d",
    "month": "%Y-%m",
    "year": "%Y",
}
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(f"`{parameter}=` cannot be {value!r}. Choose from: {', '.join(choices)}.")


def check_integer(parameter: str, value: object, least: int, most: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise UsageError(f"`{parameter}=` must be a whole number, not {value!r}.")
    if not least <= int(value) <= most:
        end = "or more" if int(value) < least and most >= 2**31 - 1 else f"to {most:,}"
        raise UsageError(f"`{parameter}=` must be {least} {end}, not {value}.")
    return int(value)


def check_name(kind: str, name: object) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w{1,100}", name):
        raise UsageError(f"{name!r} cannot name a {kind}. Use up to 100 letters, digits and _.")


def check_text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{what} must be a string, not {type(value).__name__}.")
    if not value.isascii() and _SURROGATE.search(value):
        raise UsageError(f"{what} has bytes that are not UTF-8: {value[:60]!a}.")
    return value
