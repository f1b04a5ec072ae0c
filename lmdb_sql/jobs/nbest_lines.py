"""Reads the n-best lists that have no header, as rows with the usual names of the columns."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.reporting import log
from lmdb_sql.files.streams import shown, text_lines

Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, dict[str, Any]]]

KALDI_ID = re.compile(r"(.+)-([1-9][0-9]{0,8})")
# This matches utt7, a_01 and 84-121123-0001, but also a word such as mp3.
_LIKELY_ID = re.compile(r"(?=.*[0-9])(?=.*[a-zA-Z_-])\w[\w.-]*", re.ASCII)
_SEPARATORS = "\t;,"
_NUMBER = r'"?[-+\u2212]?[0-9.][0-9.,]*([eE][-+]?[0-9]+)?"?'
# The source words of a phrase, as |0-1|. A fuller report adds more after a comma.
_SEGMENTATION = re.compile(r"(?<!\S)\|[0-9]+-[0-9]+(,[^|]*)?\|(\s+|$)")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def lines_of(name: str, encoding: str) -> Lines:
    """Yields the lines that are not blank, with their numbers."""
    lines = text_lines(name, encoding)
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip(" \t;,"))


def separator_before_score(line: str) -> str | None:
    ending = (
        sign for sign in _SEPARATORS if re.search(rf"{sign} *{_NUMBER}[ {sign}]*$", line[-200:])
    )
    return next(ending, None)


def read_rows(name: str, encoding: str, has_list_size: bool) -> Rows:
    """The first line shows the layout."""
    lines = lines_of(name, encoding)
    if not (first := next(lines, None)):
        return iter([])
    lines, (_, line), name = chain([first], lines), first, shown(name)
    if "|||" in line:
        return _moses(lines, name, min(line.count("|||") + 1, 4))
    separator = separator_before_score(line)
    if has_list_size:
        rows = list(_scored_texts(lines, name, separator) if separator else _texts(lines, name))
        _object_to_ids([cells["text"].partition(" ")[0] for _, cells in rows], name)
        return iter(rows)
    if separator:
        raise InputError(
            f"{name} has no header. If each line is a text and its score, say how many make a "
            "list with `list_size=`. Otherwise add a header, with id, text and score."
        )
    return _kaldi(lines, name)


def _object_to_ids(first_words: list[str], name: str) -> None:
    """An id must not pass for a word. Hypotheses may all begin with covid-19, but ids differ."""
    ranks = [found[2] for word in set(first_words) if (found := KALDI_ID.fullmatch(word))]
    if len(ranks) == len(first_words) and "1" in ranks:
        raise InputError(
            f"Each line of {name} begins with an id of Kaldi's, such as {first_words[0]}, which "
            "says what list it is in. Leave out `list_size=`. Lines with scores also need a "
            "header, over the columns id, text and score."
        )
    ids = list(filter(_LIKELY_ID.fullmatch, first_words))
    if len(ids) > len(first_words) / 2:
        log.warning(
            "The lines of %s begin with the likes of %s, which are scored as words. If they are "
            "ids, give them a column `id`, under a header, and leave out `list_size=`.",
            name,
            ids[0],
        )


def _moses(lines: Lines, name: str, width: int) -> Rows:
    """id ||| text ||| features ||| score, and perhaps alignments. Some lists end earlier."""
    for number, line in lines:
        fields = [field.strip() for field in line.split("|||")][:4]
        if len(fields) != width or not fields[0]:
            raise InputError(
                f"Line {number:,} of {name} does not have the {width} fields of a Moses list "
                "that its first line has, such as: id ||| text ||| features ||| score."
            )
        scored = {"score": fields[-1]} if width > 2 else {}
        yield number, {"id": fields[0], "text": _SEGMENTATION.sub("", fields[1]), **scored}


def _kaldi(lines: Lines, name: str) -> Rows:
    for number, line in _without_scores(lines, name):
        key, *words = line.split()
        if not KALDI_ID.fullmatch(key):
            raise InputError(
                f"Line {number:,} of {name} is not from a Moses list, and begins with no id such "
                "as Kaldi's utt-1. For a table, name its format with `input_format=`; for lines "
                "without ids, give `list_size=`."
            )
        yield number, {"id": key, "text": " ".join(words)}


def _scored_texts(lines: Lines, name: str, separator: str) -> Rows:
    for number, line in lines:
        text, found, score = line.rstrip(f" {separator}").rpartition(separator)
        if not found or (separator in text and not _QUOTED.fullmatch(text.strip())):
            raise InputError(
                f"Line {number:,} of {name} is not just a text and its score, with {separator!r} "
                "between them. A file with more columns needs a header."
            )
        yield number, {"text": _unquoted(text), "score": _unquoted(score)}


def _texts(lines: Lines, name: str) -> Rows:
    for number, line in _without_scores(lines, name):
        if "\t" in line.strip():
            raise InputError(
                f"Line {number:,} of {name} has several columns, but the first line does not end "
                "in a score. Put the text first and the score last, or add a header."
            )
        yield number, {"text": _unquoted(line)}


def _without_scores(lines: Lines, name: str) -> Lines:
    """A score must not pass for a word."""
    for number, line in lines:
        if found := re.search(r"(^|[\s;,|])(-[0-9]+[.,][0-9]+)\s*$", line[-200:]):
            raise InputError(
                f"Line {number:,} of {name} ends in {found[2]}. If that is a score, every line "
                "needs one, after a tab, and nothing may come above the first."
            )
        yield number, line


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell.strip()
