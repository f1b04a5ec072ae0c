"""SRT and WebVTT: what is said, with a sentence joined that runs over several cues."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import pysubs2
import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.prose import ends_sentence
from lmdb_sql.files.streams import shown, whole_text
from lmdb_sql.files.wrapping import joined
from lmdb_sql.text.passages import MAX_MARKUP_LENGTH, Passages, ReadOptions, in_runs

# This also finds the times of a damaged cue, but not dialogue that begins with a time.
_TIMES = re.compile(r"-?\d+:\d[\d:.,\s–—-]*>")
# A file that passed twice through a conversion for Windows has CR CR LF.
_LINE_END = re.compile(r"\r{0,2}\n|\r")
_DIRECTION_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_WORD_TIME = re.compile(r"<\d+:\d[\d:.]*>")
# This matches <i>, <v Anne>, the time of a word, a reading in ruby, and {\an8}.
_TAG = re.compile(rf"<rt>[^<]*|</?[a-zA-Z][^<>]*>|{_WORD_TIME.pattern}|\{{\\[^{{}}]*\}}")
_NEW_SPEAKER = re.compile(r"(>>+|[-–—](?![-\d]))\s*")
# Even in a file with punctuation, a song may go without.
_MOST_CUES_IN_A_SENTENCE = 10
_MOST_SECONDS_OF_PAUSE = 5
_FULL_STOP = re.compile(r"(?<!\.)[.。۔।][\"'’”»)」』）]*$")


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def _read(
    name: str, options: ReadOptions, parse: Callable[[list[str], str], list[_Cue]]
) -> Iterator[Passages]:
    text = whole_text(name, options.encoding, MAX_MARKUP_LENGTH, newline="")
    # In WebVTT, a line of spaces does not end a cue.
    lines = [
        line.strip().strip(_DIRECTION_MARKS).strip() or " " * line.isspace()
        for line in _LINE_END.split(text)
    ]
    if not any(map(str.strip, lines)):
        return
    cues = parse(lines, shown(name))
    if _WORD_TIME.search(text):
        cues = list(_without_repeats(cues))
    yield from in_runs(_sentences(list(_turns(cues))))


def _srt_cues(lines: list[str], name: str) -> list[_Cue]:
    """The parser takes what it cannot read for dialogue, so the times are checked first."""
    lines = [line.strip() for line in lines]
    filled = [place for place, line in enumerate(lines) if line]
    is_numbered = lines[filled[0]].isdigit()
    first = filled[min(is_numbered, len(filled) - 1)]
    for place in filled:
        follows_text = place and lines[place - 1] and not lines[place - 1].isdigit()
        starts_cue = place == first or (_TIMES.match(lines[place]) and not follows_text)
        if starts_cue and len(pysubs2.time.TIMESTAMP.findall(lines[place])) != 2:
            raise _not_subtitles(name, "SRT", lines, place)
    # The parser drops a number that ends a cue, taking it for the next cue's. So each gets one.
    if not is_numbered:
        lines = [f"0\n{line}" if _TIMES.match(line) else line for line in lines]
    events = pysubs2.SSAFile.from_string("\n".join([*lines, "0"]), "srt", keep_html_tags=True)
    return [_Cue(one.start / 1000, one.end / 1000, one.text.split(r"\N")) for one in events]


def _vtt_cues(lines: list[str], name: str) -> list[_Cue]:
    """The parser passes over a cue that it cannot read, so they are counted."""
    first = next(place for place, line in enumerate(lines) if line.strip())
    cues = _parsed_vtt(lines[first:])
    if cues is None:
        raise _not_subtitles(name, "VTT", lines, first)
    starts = [
        place
        for place, (line, after) in enumerate(pairwise(lines))
        if _TIMES.match(line) and after.strip() and not _TIMES.match(lines[place - 1])
    ]
    if len(cues) >= len(starts):
        return cues
    damaged = (at for at in starts if not _parsed_vtt(["WEBVTT", "", *lines[at : at + 2]]))
    raise _not_subtitles(name, "VTT", lines, next(damaged, first))


read_srt = partial(_read, parse=_srt_cues)
read_vtt = partial(_read, parse=_vtt_cues)


def _parsed_vtt(lines: list[str]) -> list[_Cue] | None:
    try:
        cues = webvtt.WebVTT.from_buffer(lines, "vtt").captions
        return [_Cue(c.start_in_seconds, c.end_in_seconds, c.lines) for c in cues if c.lines]
    except (MalformedFileError, MalformedCaptionError):
        return None


def _not_subtitles(name: str, form: str, lines: list[str], place: int) -> InputError:
    rule = {
        "SRT": "Each cue has times such as 00:00:01,000 --> 00:00:02,500",
        "VTT": "It begins with WEBVTT, and each cue has times such as 00:01.000 --> 00:02.500",
    }
    return InputError(
        f"{name} is not {form} at line {place + 1:,}: {lines[place][:60]!r}. {rule[form]}. "
        "`input_format='text'` reads a file as it is."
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
    """Yields what each speaker says in each cue, and whether a dash or a pause sets it apart."""
    for before, cue in pairwise(cues[:1] + cues):
        follows_pause = cue.start - before.end > _MOST_SECONDS_OF_PAUSE
        turns: list[tuple[bool, list[str]]] = []
        for line in filter(None, map(_plain, cue.lines)):
            dash = _NEW_SPEAKER.match(line)
            if dash or not turns:
                turns.append((bool(dash) or follows_pause, []))
            turns[-1][1].append(line[dash.end() if dash else 0 :])
        yield from ((is_apart, joined(lines)) for is_apart, lines in turns if any(lines))


def _is_punctuated(texts: list[str]) -> bool:
    """Many subtitles, above all in Chinese, mark questions and cries but no other sentences."""
    ends = list(filter(ends_sentence, texts))
    full_stops = list(filter(_FULL_STOP.search, ends))
    return len(ends) >= 0.15 * len(texts) and len(full_stops) >= 0.2 * len(ends)


def _sentences(turns: list[tuple[bool, str]]) -> Iterator[str]:
    """Without full stops nothing shows where a sentence ends, so then each cue is one."""
    is_punctuated = _is_punctuated([text for _, text in turns])
    sentences: list[list[str]] = []
    has_ended = True
    for is_apart, text in turns:
        is_aside = text.startswith(("[", "(", "♪"))
        if has_ended or is_apart or is_aside or len(sentences[-1]) == _MOST_CUES_IN_A_SENTENCE:
            sentences.append([])
        sentences[-1].append(text)
        has_ended = not is_punctuated or ends_sentence(text) or text.endswith(("]", ")", "♪"))
    return map(joined, sentences)
