"""Markdown, as GitHub has it: its prose, without code blocks, addresses and front matter."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from lmdb_sql.files import admonitions, html_text, placeholders
from lmdb_sql.files.streams import shown, whole_text
from lmdb_sql.text.passages import MAX_MARKUP_LENGTH, MAX_NESTING, Passages, ReadOptions

# Front matter is YAML or TOML. It must open with a key, or it could be prose between two rules.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(?=(?:#.*\n)*[\w-]+ *[:=])(?s:.*?)\n(\1|\.\.\.) *(\n|$)"
)
# These mark the admonitions of GitHub and of Docusaurus, whose prose is not indented.
_LABEL = re.compile(r"(?<=^>) ?\[![A-Za-z]+\]|^:{3,} *[\w{}.-]*", re.MULTILINE)

_PARSER = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}, renderer_cls=placeholders.Renderer)
_PARSER.use(admonitions.plugin).use(placeholders.plugin)
_PARSER.enable(["table", "strikethrough"]).use(tasklists_plugin).use(footnote_plugin)
_PARSER.add_render_rule("footnote_ref", lambda *_: "")
_PARSER.add_render_rule("footnote_anchor", lambda *_: "")


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    text = whole_text(name, options.encoding, MAX_MARKUP_LENGTH)
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
    yield from html_text.parse(_PARSER.render(_LABEL.sub("", text)), shown(name), options)
