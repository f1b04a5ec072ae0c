"""Lists the n-grams of a KenLM binary file, one order at a time.

A trie is read out. A probing file has only hashes, but an n-gram's context and its suffix are both
in the order below. So every pair of those that overlaps is hashed, and looked for in the file.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.core.parallel import map_ahead
from lmdb_sql.core.reporting import Progress, counted, log, part_of
from lmdb_sql.query import kenlm_listing
from lmdb_sql.query.compiled import entry_point
from lmdb_sql.query.kenlm_file import KenlmFile
from lmdb_sql.query.kenlm_layouts import SIGN, Packed, suffix_term, word_term

# A task of so many pairs takes about a tenth of a second.
_PAIRS_AT_ONCE = 2**26


class Order(NamedTuple):
    """The n-grams of one order, with the file's word ids and the bits of its floats."""

    words: list[Any]
    """A column for each word, from the last to the first."""
    probs: Any
    backoffs: Any


class _Links(NamedTuple):
    """What joins the n-grams of one order in a probing file to the orders below and above."""

    nodes: Any
    contexts: Any
    """The row of each one's context in the order below."""
    suffixes: Any


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return entry_point(function, *arguments)(*arguments)


def orders_of(file: KenlmFile, is_used: Any, threads: int, progress: Progress) -> Iterator[Order]:
    """`is_used` says for each word id whether it may be in a longer n-gram."""
    if isinstance(file.layout, Packed):
        return _read_out(file, file.layout, is_used, progress)
    return _recovered(file, is_used, threads, progress)


def _read_out(file: KenlmFile, trie: Packed, is_used: Any, progress: Progress) -> Iterator[Order]:
    words: list[Any] = [np.arange(file.word_count, dtype=np.int32)]
    for n, size in enumerate([file.word_count, *file.counts[1:]], 1):
        progress(f"Reading {n}-grams", sum(file.counts[: n - 1]) / sum(file.counts))
        if n > 1:
            suffixes, first_words = np.empty(size, np.int64), np.empty(size, np.uint32)
            links = len(words[0]), suffixes, first_words
            if not _call(kenlm_listing.read_links, trie, n, *links):
                raise file.damaged(f"its {n}-grams are out of order")
            words = [*(column[suffixes] for column in words), first_words]
            if (first_words >= len(is_used)).any() or not all(is_used[one].all() for one in words):
                raise file.damaged(f"a {n}-gram has a word that is not among the 1-grams")
        probs, backoffs = np.empty((2, size), np.uint32)
        _call(kenlm_listing.read_numbers, trie, n, probs, backoffs)
        yield Order(words, probs, backoffs)


def _recovered(file: KenlmFile, is_used: Any, threads: int, progress: Progress) -> Iterator[Order]:
    file.verify()
    ids, unigrams = np.arange(file.word_count, dtype=np.int32), file.buckets(1)[: file.word_count]
    order = Order([ids], unigrams[:, 0], unigrams[:, 1])
    links = _Links(ids.astype(np.uint64), np.zeros_like(ids), np.zeros_like(ids))
    yield order
    cells, highest = file.layout[0], len(file.counts)
    for n in range(2, highest + 1):
        # Two flags say which n-grams are the context, and which the suffix, of a longer one.
        is_context, is_suffix = order.backoffs != SIGN, order.probs < SIGN
        if n == 2:
            is_suffix[0] = True  # KenLM overwrites the flag of an <unk> that it adds.
            is_context, is_suffix = is_context & is_used, is_suffix & is_used
        context_terms = word_term(order.words[-1].astype(np.uint64))
        suffix_terms = suffix_term(links.nodes)
        contexts = _sorted_rows(is_context, links.suffixes, context_terms)
        suffixes = _sorted_rows(is_suffix, links.contexts, suffix_terms)
        # A context and a suffix overlap if the suffix of the one is the context of the other.
        middles = links.contexts[suffixes]
        sizes = np.bincount(links.suffixes[contexts], minlength=middles.max(initial=0) + 1)
        ends = sizes.cumsum()[middles]
        ranges = suffix_terms[suffixes], ends - sizes[middles], ends
        report = part_of(progress, (n - 2) / (highest - 1), 1 / (highest - 1))
        found = _matches(file, n, context_terms[contexts], ranges, threads, report)
        suffixes, contexts, places = suffixes[found[:, 0]], contexts[found[:, 1]], found[:, 2]
        links = _Links(suffix_terms[suffixes] ^ context_terms[contexts], contexts, suffixes)
        words = [*(column[suffixes] for column in order.words), order.words[-1][contexts]]
        backoffs = cells[places + 3] if n < highest else np.zeros(len(places), np.uint32)
        order = Order(words, cells[places + 2], backoffs)
        yield order


def _sorted_rows(is_wanted: Any, groups: Any, terms: Any) -> Any:
    """Gives the wanted rows by group, and within a group by the top bits of their terms."""
    [rows], half = is_wanted.nonzero(), np.uint64(32)
    return rows[((groups[rows].astype(np.uint64) << half) | (terms[rows] >> half)).argsort()]


def _matches(
    file: KenlmFile, n: int, context_terms: Any, suffixes: Any, threads: int, progress: Progress
) -> Any:
    """Gives the rows of `kenlm_listing.match` for all suffixes, or raises if a hash has none."""
    buckets = file.buckets(n)
    keys = np.ascontiguousarray(buckets[:, :2]).view("<u8").ravel()
    [filled] = keys.nonzero()
    if len(filled) < file.counts[n - 1]:
        raise file.damaged(f"it has {len(filled):,} {n}-grams, not {file.counts[n - 1]:,}")
    bits = max(len(filled).bit_length() - 1, 1)
    bloom, shift = np.zeros(2**bits, np.uint64), 64 - bits
    _call(kenlm_listing.fill_filter, keys[filled], bloom, shift)
    given, most = (file.layout, n, bloom, shift, context_terms), 2 * len(filled) + 1
    match = entry_point(kenlm_listing.match, *given, suffixes, np.empty((0, 3), np.int64))
    pairs = np.append(0, (suffixes[2] - suffixes[1]).cumsum())
    cuts = pairs.searchsorted(np.arange(0, pairs[-1], _PAIRS_AT_ONCE)).tolist()
    spans = list(pairwise(sorted({*cuts, len(pairs) - 1})))
    too_many = file.damaged(f"far more {n}-grams fit its hashes than it can hold")

    def task(span: tuple[int, int]) -> Any:
        first, end = span
        found = np.empty((min(pairs[end] - pairs[first], most), 3), np.int64)
        try:
            size = match(*given, tuple(column[first:end] for column in suffixes), found)
        except IndexError:
            raise too_many from None
        return found[:size] + np.array([first, 0, 0])

    parts, total, started = [np.empty((0, 3), np.int64)], 0, time.monotonic()
    progress(f"Recovering {n}-grams", 0)
    with closing(map_ahead(task, spans, threads, 2 * threads)) as results:
        for (_, end), part in zip(spans, results, strict=True):
            parts.append(part)
            total, done = total + len(part), pairs[end] / pairs[-1]
            if total > most:
                raise too_many
            left = _duration((time.monotonic() - started) * (1 - done) / done)
            progress(f"Recovering {n}-grams, about {left} more", done)
    found = np.concatenate(parts)
    first_cell, _, width = file.layout[1][n]
    _check_all_found(file, n, keys, (found[:, 2] - first_cell) // width)
    return found


def _check_all_found(file: KenlmFile, n: int, keys: Any, buckets: Any) -> None:
    is_found = np.zeros(len(keys), bool)
    is_found[buckets] = True
    lost = keys[~is_found & (keys != 0)]
    # If the ARPA file repeated an n-gram, a look-up only ever finds its first copy.
    if len(lost) and (missing := np.count_nonzero(~np.isin(lost, keys[is_found]))):
        raise file.damaged(f"{missing:,} of its {n}-grams cannot be recovered from their hashes")
    if shared := len(buckets) - np.count_nonzero(is_found):
        log.warning(
            "%s has %s whose hash also fits another. KenLM gives both the same score, and so "
            "both are kept.",
            file.path,
            counted(int(shared), f"{n}-gram"),
        )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(round(seconds), "second")
    minutes = round(seconds / 60)
    return counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
