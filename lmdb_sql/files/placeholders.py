"""Tells a tag that Markdown's prose only mentions, as in "add a <script> tag", from an element.

Read as HTML, such a tag would hide all that follows it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from lmdb_sql.files.html_text import NOT_PROSE

# Within these, HTML either shows nothing or sees no tags. <pre> hides inline code.
_NAMES = "|".join(sorted(NOT_PROSE | {"noembed", "noframes", "plaintext", "pre", "xmp"}))
_SWALLOWING = re.compile(rf"<({_NAMES})(?=[\s>])[^<>]*>", re.IGNORECASE)
# <div hidden> may hold several paragraphs, but not from the middle of one.
_SWALLOWING_INLINE = re.compile(rf"{_SWALLOWING.pattern}|.*(\shidden\b|:\s*none)", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)(?=[\s>])[^<>]*>")
_SENTENCE_GOES_ON = re.compile(r"[,.:;]| +[^\s<]")
_BLANK_LINE = re.compile(r"\n\s*\n")


class Renderer(RendererHTML):
    """Leaves out the tags that are not closed within their own block."""

    def renderInline(self, tokens: Sequence[Token], options: OptionsDict, env: EnvType) -> str:
        return _without_unclosed(_SWALLOWING_INLINE, super().renderInline(tokens, options, env))

    def html_block(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        return _without_unclosed(_SWALLOWING, tokens[idx].content)


def plugin(parser: MarkdownIt) -> None:
    """Makes a paragraph of a line that begins with a placeholder."""

    def rule(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        is_prose = _is_placeholder(state.src, state.bMarks[line] + state.tShift[line])
        return not is_prose and html_block(state, line, end, silent)

    parser.block.ruler.at("html_block", rule, {"alt": ["paragraph", "reference", "blockquote"]})


def _is_placeholder(text: str, start: int) -> bool:
    if not (tag := _SWALLOWING.match(text, start)):
        return False
    namesake = re.compile(rf"<(/?){tag[1]}[\s>]", re.IGNORECASE).search(text, tag.end())
    if not (namesake and namesake[1]):
        return True
    is_closed_later = _BLANK_LINE.search(text, tag.end(), namesake.start())
    return bool(is_closed_later and _SENTENCE_GOES_ON.match(text, tag.end()))


def _without_unclosed(unwanted: re.Pattern[str], html: str) -> str:
    end_tags: Counter[str] = Counter()
    kept, end = [], len(html)
    for tag in reversed(list(_TAG.finditer(html))):
        name = tag[2].lower()
        if tag[1]:
            end_tags[name] += 1
        elif end_tags[name]:
            end_tags[name] -= 1
        elif unwanted.match(tag[0]):
            kept.append(html[tag.end() : end])
            end = tag.start()
    return html[:end] + "".join(reversed(kept))
