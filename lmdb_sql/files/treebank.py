"""CoNLL-U: a passage for each sentence, from its `# text` comment or else from its words."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import conllu
from conllu.exceptions import ParseException
from conllu.models import TokenList

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.streams import shown, text_lines
from lmdb_sql.text.passages import MAX_MARKUP_LENGTH, Passages, ReadOptions, in_runs

_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    return in_runs(_texts(text_lines(name, options.encoding), shown(name)))


def _blocks(lines: Iterable[str], name: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the number of each sentence's first line, and its lines."""
    block, size = [], 0
    for number, line in enumerate(chain(lines, [""]), 1):
        if line.strip():
            block.append(line)
            size += len(line)
            if size > MAX_MARKUP_LENGTH:
                raise _not_conllu(name, number, "no blank line ends the sentence")
        elif block:
            yield number - len(block), block
            block, size = [], 0


def _texts(lines: Iterable[str], name: str) -> Iterator[str]:
    """CoNLL-U Plus names its columns once, for all the sentences that follow."""
    columns: list[str] = []
    for start, block in _blocks(lines, name):
        for found in filter(None, map(_COLUMNS.match, block)):
            columns = found[1].split()
        try:
            yield from map(_text, _parsed(block, columns))
        except (ParseException, ValueError, KeyError) as error:
            cause = "it has no FORM" if isinstance(error, KeyError) else str(error)[:100]
            raise _not_conllu(name, start, cause.rstrip(".")) from None


def _parsed(lines: list[str], columns: list[str]) -> Iterable[TokenList]:
    """Unless ID comes first, a word may begin with #. An added column gets it past conllu."""
    if columns and columns[0].upper() != "ID":
        lines = [line if _is_comment(line, columns) else f"_\t{line}" for line in lines]
        lines = [line for line in lines if not _COLUMNS.match(line)]
        columns = ["_", *columns]
    return conllu.parse("\n".join(lines), columns)


def _is_comment(line: str, columns: list[str]) -> bool:
    """The specification leaves this open. A word has all the columns, and no space or =."""
    cells = line.strip().split("\t")
    is_word = len(cells) == len(columns) and not re.search(r"[\s=]", cells[0])
    return cells[0].startswith("#") and not is_word


def _not_conllu(name: str, line: int, cause: str) -> InputError:
    return InputError(
        f"{name} is not CoNLL-U in the sentence at line {line:,} ({cause}). "
        "`input_format='text'` reads a file as it is."
    )


def _text(sentence: TokenList) -> str:
    if text := sentence.metadata.get("text"):
        return str(text)
    pieces, written_up_to = [], 0
    for token in sentence:
        place = token.get("id", 1)
        if isinstance(place, tuple) and place[1] == "-":  # "du" stands before "de" and "le".
            written_up_to = place[2]
        elif not isinstance(place, int) or place <= written_up_to:
            continue
        is_glued = (token.get("misc") or {}).get("SpaceAfter") == "No"
        pieces.append(token["form"] + ("" if is_glued else " "))
    return "".join(pieces).rstrip()
