"""Timing whole processes and single calls, and printing the results as a Markdown table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def process(*command: object) -> Run:
    # A child starts with its parent's peak memory, so the small GNU time stands between them.
    with tempfile.NamedTemporaryFile("r") as peak:
        arguments = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
        os.sync()  # What the last process wrote should not slow this one.
        started = time.perf_counter()
        result = subprocess.run(arguments, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if result.returncode:
            sys.exit(f"{' '.join(arguments[5:])} failed:\n{result.stderr}")
        return Run(seconds, int(peak.read()) * 1024, result.stdout)


def ours(*arguments: object) -> Run:
    return process(os.path.join(os.path.dirname(sys.executable), "lmdb-sql"), *arguments)


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def medians(items: Iterable[Item], *calls: Callable[[Item], object]) -> list[float]:
    """The median time of each call over the items. They take turns, so drift hits all alike."""
    times: list[list[float]] = [[] for _ in calls]
    for item in items:
        for call, taken in zip(calls, times, strict=True):
            started = time.perf_counter()
            result = call(item)
            # A process is not charged for the flush of what the one before it wrote.
            taken.append(
                result.seconds if isinstance(result, Run) else time.perf_counter() - started
            )
    return [statistics.median(taken) for taken in times]


def agree(what: str, found: float, expected: float, tolerance: float) -> None:
    if not abs(found - expected) <= tolerance:
        sys.exit(f"The answers differ: {what} is {found}, but the peer has {expected}.")


def duration(seconds: float) -> str:
    for unit, scale in [("s", 1), ("ms", 1e3)]:
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def size(number_of_bytes: float) -> str:
    return f"{number_of_bytes / 1e6:,.0f} MB"


def row(
    measure: str,
    found: float,
    peer_name: str,
    peer: float | None,
    unit: Callable[[float], str] = duration,
) -> None:
    cells = [f"{peer_name}: missing", ""]
    if peer is not None:
        ratio = found / peer
        cells = [f"{peer_name}: {unit(peer)}", f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"]
    print("|", " | ".join([measure, unit(found), *cells]), "|", flush=True)
