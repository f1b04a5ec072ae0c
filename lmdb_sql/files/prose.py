"""Tells hard-wrapped prose from logs, verse, lists and transcripts, a block of lines at a time.

Wrapped lines run to one margin and break between any two words, and their paragraphs end where a
sentence does. Verse breaks at punctuation or before capitals, transcripts end no sentences, and
the lines of logs and lists begin alike. A block that is too short to show which it is follows the
rest of its document.
"""

import re
from collections import Counter
from functools import cached_property
from itertools import groupby
from statistics import median
from unicodedata import normalize

from lmdb_sql.core.scripts import CJK, HANGUL, UNSPACED

_NARROWEST, _USUAL, _WIDEST = 25, 120, 200
# Few lines of verse are as long, so from here on a single break is evidence.
_WIDE = 55
_LONGER_THAN_A_PARAGRAPH = 1000
_STOPS = tuple(".!?…。！？؟۔।:：")
_PAUSES = (*_STOPS, *",;，、；،")
_CLOSERS = "\"'’”»)]_*」』） "
_DOUBLE_WIDTH = re.compile(f"[{CJK}{HANGUL}]+")
_FIRST_WORD = re.compile(f"[^ {UNSPACED}{CJK}]{{1,15}}|.")
_INNER_STOP = re.compile(r"[.!?] +\w|[。！？]\w")
_DIGITS = re.compile(r"\d+")
_ITEM = re.compile(
    r"""[-*+•·–—#]+\s | [>|] | [-=_*]{3,}$          # a bullet, a quotation, a table or a rule
    | \(?(\d{1,3}|[a-z])[.)]\s | \d+、              # a number
    | [\[(]?\d+[-:/]\d+[-:/\])] | \d+:\d\d\s | \[\w+\]\s | <\w+>\s  # a time or a tag
    | [A-Z][\w.-]*(\ [A-Z\d][\w.]*){0,2}:\s | \w{1,4}：  # a speaker or a field
    """,
    re.VERBOSE,
)


class WrappedProse:
    """Examines one document, and remembers its margin from one window of lines to the next."""

    def __init__(self) -> None:
        self._margin: float | None = None

    def breaks(self, lines: list[str]) -> set[int]:
        """Returns the places of the lines that run on into the next."""
        blocks = _blocks(lines)
        clear = [block for block in blocks if block.is_clearly_wrapped]
        if clear:
            margin = median(block.margin for block in clear for _ in block.lines)
            share = sum(len(one.lines) for one in clear) / sum(len(one.lines) for one in blocks)
            evidence = sum(block.evidence for block in clear)
            if share >= 0.25 if margin >= _WIDE else share >= 0.5 and evidence >= 4:
                self._margin = margin
        found: set[int] = set()
        for block in blocks:
            stands_alone = block.is_clearly_wrapped and block.margin >= _WIDE and block.evidence > 2
            if stands_alone or (self._margin and block.may_be_wrapped_at(self._margin)):
                found.update(block.soft_breaks(min(block.margin, self._margin or _WIDEST)))
        return found


def _blocks(lines: list[str]) -> list["_Block"]:
    blocks, start = [], 0
    for has_text, group in groupby(map(str.strip, lines), bool):
        stripped = list(group)
        if has_text and len(stripped) > 1:
            blocks.append(_Block(stripped, start))
        start += len(stripped)
    return blocks


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    text = normalize("NFC", text)
    return 2 * len(text) - len(_DOUBLE_WIDTH.sub("", text))


def ends_sentence(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


class _Block:
    """The lines between two blank ones. A break is known by the place of the line before it."""

    def __init__(self, lines: list[str], start: int) -> None:
        self.lines, self._start = lines, start
        self._bare = [place for place, line in enumerate(lines[:-1]) if not line.endswith(_PAUSES)]
        """The breaks that follow no punctuation."""

    @cached_property
    def margin(self) -> int:
        widths = sorted(map(_width, self.lines))
        margin = widths[int(len(widths) * 0.95)]
        # One line may stick out, with an address or with words that were put in later.
        return min(margin, int(1.1 * widths[-2])) if len(self._bare) >= 3 else margin

    @cached_property
    def _reach(self) -> dict[int, int]:
        """For each break that no item follows, the width of the line if it took the next word."""
        lines = self.lines
        items = {place for place, line in enumerate(lines) if _ITEM.match(line)}
        # In prose a line may begin with "5. " or "Anne: " by chance, but seldom many do.
        is_list = len(items) > max(1, len(lines) / 20)
        return {
            place: _width(f"{lines[place]} {_FIRST_WORD.findall(lines[place + 1][:15])[0]}")
            for place in range(len(lines) - 1)
            if place + 1 not in items or not (is_list or ends_sentence(lines[place]))
        }

    def _full(self, margin: float) -> set[int]:
        """Returns the breaks at which the next word would have come near the margin."""
        return {place for place, reach in self._reach.items() if reach >= 0.8 * margin}

    @cached_property
    def _begins_alike(self) -> bool:
        starts = Counter(_DIGITS.sub("0", line.split(None, 1)[0]) for line in self.lines)
        [(start, times)] = starts.most_common(1)
        return times >= max(2 if "0" in start else 3, 0.7 * len(self.lines))

    @cached_property
    def _broken(self) -> list[int]:
        """The breaks at the margin that no punctuation explains."""
        full = self._full(self.margin)
        return [at for at in self._bare if at in full and not ends_sentence(self.lines[at])]

    def _in_lower_case(self, breaks: list[int]) -> int:
        starts = (self.lines[place + 1].lstrip("\"'“‘([")[:1] for place in breaks)
        return sum(start.isalpha() and not start.isupper() for start in starts)

    @cached_property
    def _inner_stops(self) -> int:
        return sum(bool(_INNER_STOP.search(line)) for line in self.lines)

    @cached_property
    def evidence(self) -> int:
        return self._in_lower_case(self._broken) + self._inner_stops

    @cached_property
    def is_clearly_wrapped(self) -> bool:
        # The cheap tests come first, for corpora with a sentence on each line.
        if len(self._bare) < 0.3 * (len(self.lines) - 1) or not self._bare:
            return False
        if not _NARROWEST <= self.margin <= _WIDEST:
            return False
        if self._inner_stops + sum(map(ends_sentence, self.lines)) < len(self.lines) / 20:
            return False
        broken, full = self._broken, self._full(self.margin)
        last_lines = [self.lines[place + 1] for place in broken if place + 1 not in full]
        is_cut_off = len(self.lines) > _LONGER_THAN_A_PARAGRAPH
        # A greeting, a signature or a list of contents may share the block with the prose.
        short_in_a_row = sum(not full & {place - 1, place} for place in self._reach)
        no_room = sum(self._reach[place] >= self.margin for place in broken)
        return (
            len(broken) >= max(1 if self.margin <= _USUAL else 2, 0.5 * len(full))
            and len(full) >= 0.6 * (len(self._reach) - min(short_in_a_row, 2 + len(full)))
            and self._in_lower_case(broken) >= len(broken) / 3
            and sum(map(ends_sentence, last_lines)) + is_cut_off >= 0.5 * len(last_lines)
            and (self.margin >= _WIDE or no_room >= 0.8 * len(broken))
            and not self._begins_alike
        )

    def may_be_wrapped_at(self, margin: float) -> bool:
        """Says whether the block could be wrapped, given that its document is, at this margin."""
        if self.is_clearly_wrapped and self.margin >= min(_WIDE, 0.8 * margin):
            return True
        breaks = list(self._reach)
        if len(self._full(0.9 * margin)) < 0.5 * len(breaks) or self._begins_alike:
            return False
        text = " ".join(self.lines)
        if sum(map(text.count, _PAUSES)) < len(breaks) / 4:
            return False
        if len(breaks) < 3:
            return self.margin <= 1.3 * margin or bool(self._in_lower_case(breaks))
        has_a_sentence_a_line = all(ends_sentence(self.lines[place]) for place in breaks)
        return not has_a_sentence_a_line and (bool(self._in_lower_case(breaks)) or text.isupper())

    def soft_breaks(self, margin: float) -> list[int]:
        """Returns the breaks that only wrapping explains. Other short lines end a paragraph."""
        return [self._start + place for place in self._reach if self._runs_on(place, margin)]

    def _runs_on(self, place: int, margin: float) -> bool:
        reach, after = self._reach[place], self.lines[place + 1]
        if ends_sentence(self.lines[place]):
            is_signature = _width(after) < 0.4 * margin and not ends_sentence(after)
            return reach >= 0.7 * margin and not is_signature
        # Where text was wrapped twice, the rest of a full line is short.
        could_go_on = reach >= 0.4 * margin or self._reach.get(place - 1, 0) >= 0.8 * margin
        return reach >= 0.6 * margin or (could_go_on and bool(self._in_lower_case([place])))
