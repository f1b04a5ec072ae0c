"""Joins hard-wrapped lines into paragraphs: all of them, or those that `prose` recognises."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from lmdb_sql.core.reporting import log
from lmdb_sql.core.scripts import CJK, UNSPACED
from lmdb_sql.files.prose import WrappedProse
from lmdb_sql.text.passages import MAX_LINE_LENGTH, Passages, too_long

_WINDOW_LINES = 3000
_LINE_BREAK = re.compile(r"\r\n?|\n")
_UNSPACED = re.compile(f"[{UNSPACED}{CJK}]")


def joined(lines: Iterable[str]) -> str:
    """Joins lines with spaces, except within a script that is written without them."""
    pieces: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if pieces and not (_UNSPACED.match(line) and _UNSPACED.match(pieces[-1][-1])):
            pieces.append(" ")
        pieces.append(line)
    return "".join(pieces)


def has_wrapped_lines(lines: Iterator[str]) -> bool:
    return any(map(WrappedProse().breaks, _windows(lines)))


def unwrapped_cells(runs: Iterable[Passages], mode: str, name: str) -> Iterator[Passages]:
    """Joins the wrapped lines in a table's texts, examining each row by itself."""
    unwrapper = Unwrapper(mode, name)
    for run in runs:
        if mode != "unwrapped":
            run = run._replace(texts=[text and unwrapper.text(text) for text in run.texts])
        yield run
    unwrapper.report()


class Unwrapper:
    """Applies `lines` to the documents of one input."""

    def __init__(self, mode: str, name: str) -> None:
        self._mode, self._name = mode, name
        self.has_joined = False

    def text(self, text: str) -> str:
        """Puts each paragraph of a string on one line. If none is wrapped, nothing changes."""
        if self._mode == "unwrapped" or not ("\n" in text or "\r" in text):
            return text
        lines = _LINE_BREAK.split(text)
        paragraphs = list(chain.from_iterable(self.runs([lines])))
        return text if paragraphs == lines else "\n".join(paragraphs)

    def runs(self, line_runs: Iterable[list[str]]) -> Iterable[list[str]]:
        """Unwraps one document. Until a wrapped paragraph is met, its lines stay as they are."""
        return line_runs if self._mode == "unwrapped" else self._paragraphs(line_runs)

    def report(self) -> None:
        if self.has_joined and self._mode == "auto":
            log.info(
                "%s has hard-wrapped lines, which are joined into paragraphs "
                "(`lines='unwrapped'` keeps them apart).",
                self._name,
            )

    def _paragraphs(self, line_runs: Iterable[list[str]]) -> Iterator[list[str]]:
        prose, is_wrapped = WrappedProse(), self._mode == "wrapped"
        pending: list[str] = []
        for window in _windows(chain.from_iterable(line_runs)):
            runs_on = _before_text(window) if self._mode == "wrapped" else prose.breaks(window)
            is_wrapped = is_wrapped or bool(runs_on)
            if not is_wrapped:
                yield window[:-1]
                continue
            self.has_joined = True
            finished = []
            for place, line in enumerate(window[:-1]):
                pending.append(line)
                if place not in runs_on:
                    finished.append(joined(pending))
                    pending = []
            if max([sum(map(len, pending)), *map(len, finished)]) > MAX_LINE_LENGTH:
                raise too_long(f"A paragraph of {self._name} (`lines='unwrapped'` keeps its lines)")
            yield list(filter(None, finished))


def _before_text(lines: list[str]) -> set[int]:
    return {place for place, pair in enumerate(pairwise(lines)) if all(map(str.strip, pair))}


def _windows(lines: Iterator[str]) -> Iterator[list[str]]:
    """Cuts the lines into windows, between paragraphs where possible.

    Each window has one line more, which is the first of the next window, or a blank at the end.
    """
    window = list(islice(lines, 1))
    while window:
        size = 0
        for line in lines:
            window.append(line)
            size += len(line)
            is_at_a_blank = len(window) > _WINDOW_LINES and not line.strip()
            if is_at_a_blank or len(window) > 2 * _WINDOW_LINES or size > 2**21:
                break
        else:
            yield [*window, ""]
            return
        yield window
        window = window[-1:]
