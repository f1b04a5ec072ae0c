"""SRT and WebVTT: what is said, with a sentence joined that runs over several cues."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.passage import MAX_MARKUP_LENGTH, Passages, ReadOptions, in_runs
from lmdb_sql.inputs.prose import ends_sentence
from lmdb_sql.inputs.streams import shown, whole_text
from lmdb_sql.inputs.wrapping import joined

_TIMES = re.compile(r"\s*-?\d+:\d[^>]*>")
_WORD_TIME = re.compile(r"<\d+:\d[\d:.]*>")
# <i>, <v Anne>, the time of a word, a reading in ruby, and {\an8}.
_TAG = re.compile(rf"<rt>[^<]*|</?[a-zA-Z][^<>]*>|{_WORD_TIME.pattern}|\{{\\[^{{}}]*\}}")
_NEW_SPEAKER = re.compile(r"(>>+|[-–—](?![-\d]))\s*")
# Even in a file with punctuation, a song may go without.
_MOST_CUES_IN_A_SENTENCE = 10
_MOST_SECONDS_OF_PAUSE = 5
_FULL_STOP = re.compile(r"(?<!\.)[.。۔।][\"'’”»)」』）]*$")


class _Cue(NamedTuple):
    start: int
    end: int
    lines: list[str]


def read_srt(name: str, options: ReadOptions) -> Iterator[Passages]:
    return _read(name, options, "srt")


def read_vtt(name: str, options: ReadOptions) -> Iterator[Passages]:
    return _read(name, options, "vtt")


def _read(name: str, options: ReadOptions, form: str) -> Iterator[Passages]:
    text = whole_text(name, options.encoding, MAX_MARKUP_LENGTH)
    if not text.strip():
        return
    cues = _checked_cues(text.split("\n"), form, shown(name))
    if _WORD_TIME.search(text):
        cues = list(_without_repeats(cues))
    yield from in_runs(_sentences(list(_turns(cues))))


def _cues(lines: list[str], form: str) -> list[_Cue] | None:
    try:
        cues = webvtt.WebVTT.from_buffer(lines, form).captions
        return [_Cue(c.start_in_seconds, c.end_in_seconds, c.lines) for c in cues if c.lines]
    except (MalformedFileError, MalformedCaptionError):
        return None


def _checked_cues(lines: list[str], form: str, name: str) -> list[_Cue]:
    """The parser passes over a cue that it cannot read, so they are counted."""
    lines = [line.strip() or line for line in lines]
    cues = _cues(lines[next(place for place, line in enumerate(lines) if line.strip()) :], form)
    starts = [
        place
        for place, (line, after) in enumerate(pairwise(lines))
        if _TIMES.match(line) and after.strip()
    ]
    if cues is not None and len(cues) >= len(starts):
        return cues

    def is_cue(place: int) -> bool:
        before = ["WEBVTT", ""] if form == "vtt" else lines[place - 1 : place]
        return bool(_cues(before + lines[place : place + 2], form))

    place = 0 if cues is None else next((place for place in starts if not is_cue(place)), 0)
    example = "WEBVTT" if form == "vtt" else "a number"
    raise InputError(
        f"{name} is not {form.upper()} at line {place + 1:,}: {lines[place][:60]!r}. It begins "
        f"with {example}, and each cue has its start --> end. `input_format='text'` reads a file "
        "as it is."
    )


def _plain(line: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", line)).split())


def _without_repeats(cues: Iterable[_Cue]) -> Iterator[_Cue]:
    """Automatic captions scroll: each cue begins with the last line of the one before."""
    last = None
    for cue in cues:
        if lines := list(filter(None, map(_plain, cue.lines))):
            yield cue._replace(lines=list(filter(_plain, cue.lines))[lines[0] == last :])
            last = lines[-1]


def _turns(cues: list[_Cue]) -> Iterator[tuple[bool, str]]:
    """What each speaker says in each cue, and whether a dash or a pause sets it apart."""
    for before, cue in pairwise(cues[:1] + cues):
        follows_pause = cue.start - before.end > _MOST_SECONDS_OF_PAUSE
        for is_marked, text in _speakers(cue.lines):
            yield is_marked or follows_pause, text


def _speakers(cue: list[str]) -> Iterator[tuple[bool, str]]:
    turns: list[tuple[bool, list[str]]] = []
    for line in filter(None, map(_plain, cue)):
        dash = _NEW_SPEAKER.match(line)
        if dash or not turns:
            turns.append((bool(dash), []))
        turns[-1][1].append(line[dash.end() if dash else 0 :])
    return ((is_marked, joined(lines)) for is_marked, lines in turns if any(lines))


def _is_punctuated(texts: list[str]) -> bool:
    """Many subtitles, above all in Chinese, mark questions and cries but no other sentences."""
    ends = list(filter(ends_sentence, texts))
    full_stops = list(filter(_FULL_STOP.search, ends))
    return len(ends) >= 0.15 * len(texts) and len(full_stops) >= 0.2 * len(ends)


def _sentences(turns: list[tuple[bool, str]]) -> Iterator[str]:
    """Without full stops nothing shows where a sentence ends, so then each cue is one."""
    is_punctuated = _is_punctuated([text for _, text in turns])
    pending: list[str] = []
    for is_apart, text in turns:
        is_aside = text.startswith(("[", "(", "♪"))
        if pending and (is_apart or is_aside or len(pending) == _MOST_CUES_IN_A_SENTENCE):
            yield joined(pending)
            pending = []
        pending.append(text)
        if not is_punctuated or ends_sentence(text) or text.endswith(("]", ")", "♪")):
            yield joined(pending)
            pending = []
    if pending:
        yield joined(pending)
