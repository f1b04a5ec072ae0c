"""Streams of work: in batches, and on several threads whose results are used one by one."""

import math
import os
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Counts the cores that this process may use, within its affinity and a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_quotas()])


def _cpu_quotas() -> Iterator[int]:
    """Yields the quotas, in whole cores, of this process's cgroup and of those above it."""
    try:
        memberships = _OWN_CGROUPS.read_text("utf-8", "surrogateescape")
    except OSError:
        return
    # Version 2 names no controller. In version 1, `cpu` has a folder of its own.
    for controllers, path in re.findall(r"(?m)^\d+:([^:\n]*):/(.*)$", memberships):
        if not controllers:
            root, files = _CGROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, files = _CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        for group in [Path(path), *Path(path).parents]:
            # A container hides the folders of its host. A group without a quota says max or -1.
            with suppress(OSError, ValueError):
                text = " ".join((root / group / file).read_text("ascii") for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    yield math.ceil(quota / period)


def in_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: float
) -> Iterator[list[Item]]:
    """Each ends with the item that takes it past the limit. No items give one empty batch."""
    batch: list[Item] = []
    size, is_first = 0, True
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) > limit:
            yield batch
            batch, size, is_first = [], 0, False
    if batch or is_first:
        yield batch


def map_on(job: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """The threads end with the call, so that a later fork finds none."""
    if threads == 1 or len(items) == 1:
        return list(map(job, items))
    return list(map_ahead(job, items, threads, len(items)))


def map_ahead(
    job: Callable[[Item], Result], items: Iterable[Item], workers: int, ahead: int
) -> Generator[Result]:
    """The results in order. Unlike `Executor.map`, it holds only `ahead` of them in advance."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield from ahead_in(pool, job, items, ahead)
    finally:
        pool.shutdown(cancel_futures=True)


def ahead_in(
    pool: Executor, job: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(job, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
