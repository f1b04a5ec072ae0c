"""Files of speech and language toolkits that look like text, and would be counted as such."""

import re
from pathlib import PurePath

from lmdb_sql.errors import InputError
from lmdb_sql.inputs.streams import NotTextError, unpacked_name

SAMPLE_LINES = 1000
_AS_IT_IS = "`input_format='text'` reads it as it is."
_ARPA_HEADER = re.compile(r"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_COUNTED_MARKER = re.compile(r"^</?s>\t\d+$", re.MULTILINE)
_KALDI_NAME = re.compile(r"(.*[._-])?text(\..*)?|.*\.trans\.txt")
_ID = re.compile(r"(?=.*[\d_-])\w[\w.+-]*", re.ASCII)
# spk1-utt001, 011c0201 and 84-121123-0000, but no number, date or time.
_UNMISTAKABLE_ID = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d\d)(.*[a-zA-Z_].*|\d+-\d+-\d{4})")


def doubt_about(lines: list[str], name: str) -> str | None:
    """Judges a file by its first lines. What is certain is an error, and what is likely a doubt."""
    sample = [line[:200] for line in lines[:SAMPLE_LINES] if line.strip()]
    text, file = "\n".join(sample), PurePath(unpacked_name(name)).name
    if _ARPA_HEADER.search(text):
        raise NotTextError(
            f"{name} is a language model in ARPA format, not a text: see `import-arpa`."
        )
    if file.endswith(".counts") or _COUNTED_MARKER.search(text):
        raise NotTextError(
            f"{name} holds counts of n-grams, not a text. Give the text that was counted; "
            f"{_AS_IT_IS}"
        )
    ids = [(line.split(None, 1) or [""])[0] for line in sample]
    if len(set(ids)) < len(ids) or not all(map(_ID.fullmatch, ids)) or ids == sample:
        return None
    message = (
        f"Each line of {name} begins with an id, such as {ids[0]}, as in Kaldi's `text`. "
        f"`input_format='kaldi'` keeps the ids out of the words; {_AS_IT_IS}"
    )
    if _KALDI_NAME.fullmatch(file) and (len(ids) > 1 or _UNMISTAKABLE_ID.fullmatch(ids[0])):
        raise InputError(message)
    return message if len(ids) > 1 and all(map(_UNMISTAKABLE_ID.fullmatch, ids)) else None
