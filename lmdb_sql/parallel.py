"""Streams of work: in batches, and on several threads whose results are used one by one."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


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
