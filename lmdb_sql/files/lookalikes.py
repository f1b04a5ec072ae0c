"""Files of speech and language toolkits that look like text, and would be counted as such."""

import re
from pathlib import PurePath

from lmdb_sql.core.errors import InputError
from lmdb_sql.files.streams import NotTextError, unpacked_name

SAMPLE_LINES = 1000
_AS_IT_IS = "`input_format='text'` reads it as it is."
_ARPA_HEADER = re.compile(r"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_COUNTED_MARKER = re.compile(r"^</?s>\t\d+$", re.MULTILINE)
# Web1T has a count after the tab. Google Books has a year and counts, or lists of them.
_COUNTED = re.compile(r"[^\t]+\t *\d[\d,\t]*")
# No n-gram is counted 0 times, or has ten words.
_LABELLED = re.compile(r"[^\t]+\t *0|(?:[^ \t]+ +){9}[^\t]+\t.*")
_KALDI_NAME = re.compile(r"(.*[._-])?text(\..*)?|.*\.trans\.txt")
_ID = re.compile(r"(?=.*[\d_-])\w[\w.+-]*", re.ASCII)
# This matches spk1-utt001, 011c0201 and 84-121123-0000, but no number, date or time.
_UNMISTAKABLE_ID = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d\d)(.*[a-zA-Z_].*|\d+-\d+-\d{4})")
# In "CS101 is a course." the first word belongs to the sentence.
_SENTENCE = re.compile(r"[A-Z]\S* [a-z].*[.!?][\"'”’)]*")


def refuse_lookalikes(lines: list[str], name: str) -> None:
    """Examines a file by its first lines."""
    sample = [line.strip() for line in lines[:SAMPLE_LINES] if line.strip()]
    text, file = "\n".join(sample), PurePath(unpacked_name(name)).name
    if _ARPA_HEADER.search(text):
        raise NotTextError(
            f"{name} is a language model in ARPA format, not a text: see `import-arpa`."
        )
    counts = (
        f"{name} seems to hold counts of n-grams, not a text. Import the text that was counted."
    )
    as_table = "name the columns in a first line, and give `input_format='tsv'`"
    if file.endswith(".counts") or _COUNTED_MARKER.search(text):
        raise NotTextError(f"{counts} {_AS_IT_IS}")
    if _end_in_numbers(sample):
        if any(map(_LABELLED.fullmatch, sample)):
            raise NotTextError(
                f"The lines of {name} end in a tab and a number, such as a label. To keep the "
                f"numbers out of the words, {as_table}; {_AS_IT_IS}"
            )
        raise NotTextError(f"{counts} Only if the numbers are labels, {as_table}; {_AS_IT_IS}")
    starts = [line[:200] for line in sample]
    ids = [start.split(None, 1)[0] for start in starts]
    if len(set(ids)) < len(ids) or not all(map(_ID.fullmatch, ids)) or ids == starts:
        return
    are_sentences = 2 * sum(1 for line in sample if _SENTENCE.fullmatch(line)) > len(sample)
    are_unmistakable = not are_sentences and all(map(_UNMISTAKABLE_ID.fullmatch, ids))
    signs = [len(ids) > 1, _KALDI_NAME.fullmatch(file), are_unmistakable]
    if sum(map(bool, signs)) >= 2:
        raise InputError(
            f"Each line of {name} begins with an id, such as {ids[0]}, as in Kaldi's `text`. "
            f"`input_format='kaldi'` keeps the ids out of the words; {_AS_IT_IS}"
        )


def _end_in_numbers(sample: list[str]) -> bool:
    """A header, or a line in ten, may be of another form."""
    counted = sum(1 for line in sample if _COUNTED.fullmatch(line))
    return counted > 1 and len(sample) - counted <= max(1, len(sample) // 10)
