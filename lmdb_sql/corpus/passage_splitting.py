"""Splits a batch of an import into sentences, tokens and forms.

Both ways give the same. Python is quicker for much text, and leaves to the macros only the passages
that it might split differently.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lmdb_sql.core.parallel import in_batches
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.session import Session
from lmdb_sql.text.arrow import in_tasks
from lmdb_sql.text.dfa_runner import runner_for
from lmdb_sql.text.forms import forms_of
from lmdb_sql.text.splitters import Words1, splitter_of

# So many characters stay in the processor's cache from one pass to the next.
_CHUNK = 100_000


class Split(NamedTuple):
    document_ids: NDArray[np.int64]
    """The document of each sentence."""
    lengths: NDArray[np.int64]
    """The number of tokens in each sentence."""
    tokens: pa.DictionaryArray
    forms: pa.DictionaryArray | None = None
    misplaced_markers: int = 0


def split_by_macros(
    session: Session, tokenizer: Tokenizer, passages: pa.Table, counts_blank_lines: bool
) -> Split:
    names = {"tokenizer": tokenizer.schema, "counts_blank_lines": counts_blank_lines}
    with session.holding("_lm_passages", in_tasks(passages)):
        sentences = session.arrow(render("corpus/split_passages.sql", **names))
    words, texts = sentences["words"].combine_chunks(), _texts_of(passages)
    document_ids, lengths = sentences["document_id"].to_numpy(), np.diff(words.offsets)
    split = Split(document_ids, lengths.astype(np.int64), words.values.dictionary_encode())
    if tokenizer.is_prose:
        return _with_forms(split, _written(session, tokenizer, texts))
    if tokenizer.has_literal_markers:
        return _with_markers(split, session, tokenizer, texts.filter(_has_markers(texts)))
    return split


def split_in_python(session: Session, tokenizer: Tokenizer, passages: pa.Table) -> Split:
    """Splits under `words`, `words-1` or `whitespace`."""
    texts, document_ids = _texts_of(passages), passages["document_id"].to_numpy()
    splitter = splitter_of(tokenizer)
    if not isinstance(splitter, Words1):
        marked = _has_markers(texts)
        packed = _repacked(session, tokenizer, texts, _with_plain_separators(texts), marked)
        split = _unpacked(packed, document_ids)
        return _with_markers(split, session, tokenizer, texts.filter(marked))
    runner_for(texts.nbytes)  # Otherwise the first chunks would run as plain Python.
    visible, is_new = list(map(splitter.visible, texts.to_pylist())), _has_new_letters(texts)
    packed = pa.concat_arrays([*map(splitter.packed_visible, in_batches(visible, len, _CHUNK))])
    split = _unpacked(_repacked(session, tokenizer, texts, packed, is_new), document_ids)
    written = _written(session, tokenizer, texts.filter(is_new))
    for place, text in zip(np.flatnonzero(is_new), written, strict=True):
        visible[place] = text
    split = _with_forms(split, visible)
    # This happens if a lower case was shorter than its capital, which the macro allows for.
    if split.forms is None:
        return _with_forms(split, _written(session, tokenizer, texts))
    return split


def _texts_of(passages: pa.Table) -> pa.Array:
    return passages["text"].combine_chunks().fill_null("")


def _with_forms(split: Split, written: list[str]) -> Split:
    forms = forms_of(written, split.tokens)
    return split if forms.null_count else split._replace(forms=forms.dictionary_encode())


def _with_markers(split: Split, session: Session, tokenizer: Tokenizer, texts: pa.Array) -> Split:
    counts = _each(session, f"{tokenizer.schema}.misplaced_markers(text)", texts)
    return split._replace(misplaced_markers=sum(filter(None, counts.to_pylist())))


def _each(session: Session, expression: str, texts: pa.Array) -> pa.Array:
    if not len(texts):
        return texts
    with session.holding("_lm_texts", in_tasks(pa.table({"text": texts}))):
        return session.arrow(f"select {expression} from _lm_texts")[0].combine_chunks()


def _written(session: Session, tokenizer: Tokenizer, texts: pa.Array) -> list[str]:
    return list(_each(session, f"{tokenizer.schema}.written(text)", texts).to_pylist())


def _repacked(
    session: Session,
    tokenizer: Tokenizer,
    texts: pa.Array,
    packed: pa.Array,
    chosen: NDArray[np.bool_],
) -> pa.Array:
    """Replaces the chosen ones of the packed texts by what the macros make of them."""
    if not chosen.any():
        return packed
    lines = f"[array_to_string(words, ' ') for words in {tokenizer.schema}.sentences(text)]"
    again = _each(session, f"array_to_string({lines}, chr(10))", texts.filter(chosen))
    return pc.replace_with_mask(packed, chosen, again.cast(packed.type).fill_null(""))


def _bytes_of(texts: pa.Array) -> bytes:
    """Searching these is several times as fast as searching each text."""
    return bytes(texts.buffers()[2] or b"")


def _has_markers(texts: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(texts, "</?s>"))


def _has_new_letters(texts: pa.Array) -> NDArray[np.bool_]:
    """Marks the texts whose NFC may differ between Python's version of Unicode and DuckDB's."""
    data = _bytes_of(texts)
    beyond_ascii = data.translate(None, bytes(range(128))).decode(errors="ignore")
    new = "".join(
        sign
        for sign in set(beyond_ascii)
        if unicodedata.ucd_3_2_0.category(sign) == "Cn"
        and re.match("[LM]|Cn", unicodedata.category(sign))
    )
    if not new:
        return np.zeros(len(texts), bool)
    return np.asarray(pc.match_substring_regex(texts, f"[{new}]"))


def _with_plain_separators(texts: pa.Array) -> pa.Array:
    data = _bytes_of(texts).replace(b"\t", b" ").replace(b"\r", b"\n")
    offsets, first = texts.buffers()[1], texts.offset
    return pa.LargeStringArray.from_buffers(len(texts), offsets, pa.py_buffer(data), offset=first)


def _unpacked(packed: pa.Array, document_ids: NDArray[np.int64]) -> Split:
    lines = pc.split_pattern(packed, "\n")
    words = pc.split_pattern(lines.values, " ")
    tokens, offsets = words.values.dictionary_encode(), words.offsets.to_numpy()
    # A blank line and a run of spaces leave empty strings.
    if (empty := tokens.dictionary.index("").as_py()) >= 0:
        indices = tokens.indices.to_numpy()
        offsets = offsets - np.flatnonzero(indices == empty).searchsorted(offsets)
        indices = indices[indices != empty]
        distinct = pa.concat_arrays([tokens.dictionary[:empty], tokens.dictionary[empty + 1 :]])
        tokens = pa.DictionaryArray.from_arrays(indices - (indices > empty), distinct, safe=False)
    lengths = np.diff(offsets).astype(np.int64)
    document_ids = document_ids.repeat(np.diff(lines.offsets))
    return Split(document_ids[lengths > 0], lengths[lengths > 0], tokens)
