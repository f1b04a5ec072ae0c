"""MkDocs's admonitions and tabs, whose indented prose CommonMark would take for code.

The plugin of mdit-py-plugins knows no tabs, stops at two blank lines, and takes the first word
from any line that begins with !!! or ???.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

_HEAD = re.compile(r'(?:!!!|\?\?\?\+?|===[!+]?(?= +"))[\w -]*(?:"(?P<title>.*)" *)?')
_INDENT = 4


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "admonition", _admonition, {"alt": ["paragraph"]})


def _admonition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    head = _HEAD.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not head:
        return False
    body, indent = state.skipEmptyLines(line + 1), state.sCount[line] + _INDENT
    has_body = body < end and state.sCount[body] >= indent
    if not (has_body or head["title"]):
        return False
    if silent:
        return True
    state.push("admonition_open", "div", 1)
    title = state.push("inline", "", 0)
    title.content, title.children = head["title"] or "", []
    state.line = line + 1
    if has_body:
        outer, state.blkIndent = state.blkIndent, indent
        state.md.block.tokenize(state, body, end)
        state.blkIndent = outer
    state.push("admonition_close", "div", -1)
    return True
