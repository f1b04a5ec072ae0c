"""How long jobs speak to their caller: notices through `logging`, progress through a callback."""

import logging
from collections.abc import Callable

log = logging.getLogger("lmdb_sql")

Progress = Callable[[str, float | None], None]
"""Called with what is being done, and the share of the job that is finished, if known."""


def no_progress(step: str, done: float | None) -> None:
    """The callback of a caller who does not watch."""


def part_of(progress: Progress, start: float, share: float) -> Progress:
    """The callback for a stage that begins at `start` and is `share` of the job."""
    return lambda step, done: progress(step, start + share * (done or 0))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
