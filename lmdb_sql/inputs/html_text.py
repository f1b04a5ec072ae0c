"""HTML: the text that a browser shows, with a passage for each paragraph, heading, item or cell."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

from lmdb_sql.inputs.gutenberg import without_boilerplate
from lmdb_sql.inputs.passage import MAX_LINE_LENGTH, Passages, ReadOptions, in_runs
from lmdb_sql.inputs.streams import shown, whole_text
from lmdb_sql.inputs.wrapping import Unwrapper, joined
from lmdb_sql.reporting import log


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _tags(
    "address article aside blockquote body button caption center dd details dialog div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main menu nav"
    " ol p pre section summary table td th tr ul"
)
_NOT_PROSE = _tags(
    "audio canvas datalist iframe math noscript rp rt script select style svg template textarea"
    " title video"
)
# These have no end tag, or may leave it out.
_UNCLOSED = _tags(
    "area base body br col colgroup dd dt embed head hr html img input li link meta option p"
    " source tbody td tfoot th thead tr track wbr"
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none")
_SPACES = re.compile(r"[ \t\f\xa0]+")


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    yield from parse(whole_text(name, options.encoding, MAX_LINE_LENGTH), shown(name), options)


def parse(html: str, name: str, options: ReadOptions) -> Iterator[Passages]:
    unwrapper = Unwrapper(options.lines, name)
    page = _Page(unwrapper)
    # The tag ends the last block. `close` would take quadratic time over unfinished tags.
    page.feed(f"{html}\n<p>")
    if unclosed := page.rawdata[:20] or page.hiding_tag:
        log.warning("%s ends inside %r, so what follows that is left out.", name, unclosed)
    page.end_block()
    for lines in without_boilerplate([page.lines], name):
        yield from in_runs(filter(None, lines))
    unwrapper.report()


class _Page(HTMLParser):
    def __init__(self, unwrapper: Unwrapper) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._unwrapper = unwrapper
        self._block: list[list[str]] = [[]]
        """The pieces of each line, as <br> and <pre> break it."""
        self._open: list[str] = []
        self._times_open: Counter[str] = Counter()
        self._hidden_from: int | None = None

    @property
    def hiding_tag(self) -> str | None:
        return None if self._hidden_from is None else f"<{self._open[self._hidden_from]}>"

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden_from is None and tag in _BLOCKS:
            self.end_block()
        elif self._hidden_from is None and tag == "br":
            self._block.append([])
        if tag in _UNCLOSED:
            return
        if self._hidden_from is None and self._hides(tag, dict(attrs)):
            self._hidden_from = len(self._open)
        self._open.append(tag)
        self._times_open[tag] += 1

    def _hides(self, tag: str, attributes: dict[str, str | None]) -> bool:
        return (
            tag in _NOT_PROSE
            or (tag == "code" and self._times_open["pre"] > 0)
            or "hidden" in attributes
            or bool(_UNSEEN_STYLE.search(attributes.get("style") or ""))
        )

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_from is None and tag in _BLOCKS:
            self.end_block()
        closed = None
        while self._times_open[tag] and closed != tag:
            closed = self._open.pop()
            self._times_open[closed] -= 1
        if self._hidden_from is not None and len(self._open) <= self._hidden_from:
            self._hidden_from = None

    def handle_data(self, data: str) -> None:
        if self._hidden_from is None:
            first, *others = data.split("\n") if self._times_open["pre"] else [data]
            self._block[-1].append(first)
            self._block += [[line] for line in others]

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """As browsers read `<![`. Older Pythons raise an error for most."""
        return self.parse_bogus_comment(i)

    def end_block(self) -> None:
        lines = [_SPACES.sub(" ", joined("".join(line).split("\n"))) for line in self._block]
        self.lines += filter(None, self._unwrapper.text("\n".join(lines)).split("\n"))
        self._block = [[]]
