"""HTML: the text that a browser shows, with a passage for each paragraph, heading, item or cell."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html.parser import HTMLParser

from lmdb_sql.core.reporting import log
from lmdb_sql.files.gutenberg import without_boilerplate
from lmdb_sql.files.streams import shown, whole_text
from lmdb_sql.files.wrapping import Unwrapper, joined
from lmdb_sql.text.passages import MAX_LINE_LENGTH, Passages, ReadOptions, in_runs


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCKS = _tags(
    "address article aside blockquote body button caption center dd details dialog div dl dt"
    " fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main"
    " menu nav ol p pre search section summary table td th tr ul"
)
NOT_PROSE = _tags(
    "audio canvas datalist iframe math noscript rp rt script select style svg template textarea"
    " title video"
)
# These hold no text, or else the whole page, which is hidden only until a script has run.
_NEVER_HIDING = _tags(
    "area base body br col colgroup embed head hr html img input link meta option source track wbr"
)
_ROW_GROUPS = _tags("tbody tfoot thead")
# Elements that need no end tag, the tags that end them, and the elements that shield them.
_IMPLIED_ENDS = [
    (_tags("p"), _BLOCKS - {"button"}, NOT_PROSE | {"button"}),
    (_tags("li"), _tags("li"), _tags("menu ol template ul")),
    (_tags("dd dt"), _tags("dd dt"), _tags("dl template")),
    (_tags("caption td th"), _ROW_GROUPS | {"td", "th", "tr"}, _tags("table template")),
    (_tags("tr"), _ROW_GROUPS | {"tr"}, _tags("table template")),
    (_ROW_GROUPS, _ROW_GROUPS, _tags("table template")),
]
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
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
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        """Where each tag stands in `_open`."""
        self._closed_since_text: set[str] = set()
        self._hidden_from: int | None = None

    @property
    def hiding_tag(self) -> str | None:
        return None if self._hidden_from is None else f"<{self._open[self._hidden_from]}>"

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for elements, endings, shields in _IMPLIED_ENDS:
            if tag in endings and (depth := self._innermost(elements)) > self._innermost(shields):
                self._close_from(depth)
        if self._hidden_from is None:
            self._set_apart(tag)
        if tag in _NEVER_HIDING:
            return
        if self._hidden_from is None and self._hides(tag, dict(attrs)):
            self._hidden_from = len(self._open)
        self._depths[tag].append(len(self._open))
        self._open.append(tag)

    def _innermost(self, tags: frozenset[str]) -> int:
        return max((self._depths[tag][-1] for tag in tags if self._depths[tag]), default=-1)

    def _set_apart(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.end_block()
        elif tag == "br":
            self._block.append([])
        elif tag in ("img", "input", "select", "textarea") or self._is_next_in_a_menu(tag):
            self._block[-1].append("\n")

    def _is_next_in_a_menu(self, tag: str) -> bool:
        """A style sheet sets a menu's items apart, so the HTML may have no space between them."""
        if self._depths["nav"]:
            return bool(self._closed_since_text)
        return tag in ("a", "label") and tag in self._closed_since_text

    def _hides(self, tag: str, attributes: dict[str, str | None]) -> bool:
        return (
            tag in NOT_PROSE
            or (tag == "code" and bool(self._depths["pre"]))
            or "hidden" in attributes
            or bool(_UNSEEN_STYLE.search(attributes.get("style") or ""))
        )

    def handle_endtag(self, tag: str) -> None:
        if self._depths[tag]:
            self._close_from(self._depths[tag][-1])
        if self._hidden_from is None and tag in _BLOCKS:
            self.end_block()
        self._closed_since_text.add(tag)

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            self._depths[self._open.pop()].pop()
        if self._hidden_from is not None and depth <= self._hidden_from:
            self._hidden_from = None

    def handle_data(self, data: str) -> None:
        if self._hidden_from is None:
            self._closed_since_text.clear()
            first, *others = data.split("\n") if self._depths["pre"] else [data]
            self._block[-1].append(first)
            self._block += [[line] for line in others]

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Reads `<![` as browsers do. Older Pythons raise an error for most such sections."""
        return self.parse_bogus_comment(i)

    def end_block(self) -> None:
        lines = [_SPACES.sub(" ", joined("".join(line).split("\n"))) for line in self._block]
        self.lines += filter(None, self._unwrapper.text("\n".join(lines)).split("\n"))
        self._block = [[]]
