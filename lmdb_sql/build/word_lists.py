"""Reads a vocabulary file: a word on each line, or a symbol table such as Kaldi's `words.txt`."""

import re

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.streams import shown, text_lines

# What a decoding graph needs beside words: epsilon, and the symbols that keep its paths apart.
_GRAPH_SYMBOL = re.compile(r"<eps>|#[0-9]+|#nonterm.*")

FieldsByLine = dict[int, list[str]]
"""The fields of each line that has any, by its number."""


def fields_in(name: str, encoding: str | None) -> FieldsByLine:
    split = (re.findall(r"[^ \t]+", line) for line in text_lines(name, encoding))
    if found := {number: fields for number, fields in enumerate(split, 1) if fields}:
        return found
    raise InputError(f"{shown(name)} lists no words.")


def vocabulary_in(name: str) -> list[str]:
    lines = fields_in(name, None)
    if _is_symbol(next(iter(lines.values()))):
        return _words_of_symbol_table(lines, shown(name))
    for number, fields in lines.items():
        if len(fields) > 1:
            raise InputError(
                f"Line {number:,} of {shown(name)} is not one word. List a word on each line, or "
                "on each a word and its id, as in Kaldi's words.txt."
            )
    return [word for [word] in lines.values()]


def _is_symbol(fields: list[str]) -> bool:
    return len(fields) == 2 and fields[1].isdecimal()


def _words_of_symbol_table(lines: FieldsByLine, name: str) -> list[str]:
    line_of_id: dict[str, int] = {}
    for number, fields in lines.items():
        if not _is_symbol(fields):
            raise InputError(
                f"Line {number:,} of {name} is not a word and its id, though the first line is. "
                "Give every word an id, as in Kaldi's words.txt, or none."
            )
        if (earlier := line_of_id.setdefault(fields[1], number)) != number:
            raise InputError(
                f"Lines {earlier:,} and {number:,} of {name} both end in {fields[1]}, so that is "
                "no id, as in Kaldi's words.txt. If it is a count, list the words alone."
            )
    words = [word for word, _ in lines.values() if not _GRAPH_SYMBOL.fullmatch(word)]
    if not words:
        raise InputError(f"{name} lists no words.")
    # As in an ARPA file, <UNK> is the unknown word unless there is an <unk> too.
    return words if "<unk>" in words else ["<unk>" if word == "<UNK>" else word for word in words]
