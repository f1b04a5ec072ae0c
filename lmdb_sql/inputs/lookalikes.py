"""Files of speech and language toolkits that look like text, and would be counted as such."""

import re
from pathlib import PurePath

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.streams import NotTextError, unpacked_name

SAMPLE_LINES = 1000
_AS_IT_IS = "`input_format='text'` reads it as it is."
_ARPA_HEADER = re.compile(r"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_COUNTED_MARKER = re.compile(r"^</?s>\t\d+$", re.MULTILINE)
# Web1T has a count after the tab. Google Books has a year and counts, or lists of them.
_COUNTED = re.compile(r"[^\t]+\t *\d[\d,\t]*")
_KALDI_NAME = re.compile(r"(.*[._-])?text(\..*)?|.*\.trans\.txt")
_ID = re.compile(r"(?=.*[\d_-])\w[\w.+-]*", re.ASCII)
# spk1-utt001, 011c0201 and 84-121123-0000, but no number, date or time.
_UNMISTAKABLE_ID = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d\d)(.*[a-zA-Z_].*|\d+-\d+-\d{4})")


def refuse_lookalikes(lines: list[str], name: str) -> None:
    """Judges a file by its first lines."""
    sample = [line.strip()[:200] for line in lines[:SAMPLE_LINES] if line.strip()]
    text, file = "\n".join(sample), PurePath(unpacked_name(name)).name
    if _ARPA_HEADER.search(text):
        raise NotTextError(
            f"{name} is a language model in ARPA format, not a text: see `import-arpa`."
        )
    if file.endswith(".counts") or _COUNTED_MARKER.search(text) or _are_counts(sample):
        raise NotTextError(
            f"{name} seems to hold counts of n-grams, not a text: its lines end in a tab and a "
            f"number. Give the text that was counted, or add a header and give "
            f"`input_format='tsv'`; {_AS_IT_IS}"
        )
    ids = [line.split(None, 1)[0] for line in sample]
    if len(set(ids)) < len(ids) or not all(map(_ID.fullmatch, ids)) or ids == sample:
        return
    signs = [len(ids) > 1, _KALDI_NAME.fullmatch(file), all(map(_UNMISTAKABLE_ID.fullmatch, ids))]
    if sum(map(bool, signs)) >= 2:
        raise InputError(
            f"Each line of {name} begins with an id, such as {ids[0]}, as in Kaldi's `text`. "
            f"`input_format='kaldi'` keeps the ids out of the words; {_AS_IT_IS}"
        )


def _are_counts(sample: list[str]) -> bool:
    """A header, or a line in ten, may be of another form."""
    counted = sum(1 for line in sample if _COUNTED.fullmatch(line))
    return counted > 1 and len(sample) - counted <= max(1, len(sample) // 10)
