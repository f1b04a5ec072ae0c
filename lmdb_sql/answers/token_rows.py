"""Texts as one row of word ids, for the walker."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.answers.asking import Asking
from lmdb_sql.corpus.splitters import Sentences
from lmdb_sql.inputs.to_arrow import strings, whole_characters
from lmdb_sql.templates import BOS, EOS

# With fewer, Arrow's calls cost more than a loop.
_FEWEST_CHARACTERS = 20_000


class Vocabulary(Protocol):
    def ids_of(self, words: Iterable[str]) -> Iterable[int]: ...


def split(asking: Asking, texts: list[str | None]) -> Iterator[Sentences | None]:
    whole = [text if text is None or text.isascii() else whole_characters(text) for text in texts]
    sentences = asking.splitter.sentences
    return (None if text is None else sentences(text) for text in asking.codec.texts(whole))


class Tokens(NamedTuple):
    """Those of some texts in one row, with their markers."""

    word_ids: Any
    bounds: Any
    """Where each text begins, and the last one ends."""
    sentences: Any
    """How many each text has."""

    @property
    def lengths(self) -> Any:
        """Of each sequence that is scored by itself."""
        is_start = np.append(self.word_ids == BOS, True)
        is_start[self.bounds] = True
        return np.diff(is_start.nonzero()[0])

    def by_text(self, values: Any, kind: Any) -> Any:
        """Sums along the last axis, which has a value for each token."""
        has_tokens = self.bounds[1:] > self.bounds[:-1]
        sums = np.zeros((*values.shape[:-1], len(has_tokens)), kind)
        starts = self.bounds[:-1][has_tokens]
        sums[..., has_tokens] = np.add.reduceat(values, starts, axis=-1, dtype=kind)
        return sums


def positions_in(lengths: Any) -> Any:
    """Of each token of some sequences, within its own."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def tokens_of(
    asking: Asking, vocabulary: Vocabulary, texts: list[str | None], bos: bool, eos: bool
) -> Tokens:
    if bos and eos and asking.model.tokenizer.name == "whitespace" and _suits_arrow(texts):
        return _split_by_arrow(vocabulary, texts)
    ids_of, found, sentences, ends = vocabulary.ids_of, list[int](), [], [0]
    # A text at a time, while its words are still in the processor's cache.
    for parts in split(asking, texts):
        sentences.append(len(parts or ()))
        if parts is not None:
            for words in parts or [[]]:
                found.append(BOS)
                found += ids_of(words)
                found.append(EOS)
            if not bos:
                del found[ends[-1]]
            if not eos:
                found.pop()
        ends.append(len(found))
    word_ids = np.fromiter(found, np.int32, len(found))
    return Tokens(word_ids, np.array(ends), np.array(sentences, np.int64))


def _suits_arrow(texts: list[str | None]) -> bool:
    """Without literal markers, and without the white space that only Arrow parts words at."""
    whole = " ".join(filter(None, texts))
    is_plain = not any(map(whole.__contains__, ["s>", "\r", "\v", "\f"]))
    return len(whole) > _FEWEST_CHARACTERS and is_plain and None not in texts


def _split_by_arrow(vocabulary: Vocabulary, texts: list[str | None]) -> Tokens:
    """Three times as fast, because each different word is looked up once."""
    lines = pc.split_pattern(strings(texts), "\n")
    pieces = pc.ascii_split_whitespace(lines.values)
    is_word = pc.binary_length(pieces.values).to_numpy() > 0
    coded = pieces.values.dictionary_encode()
    known = np.fromiter(vocabulary.ids_of(coded.dictionary.to_pylist()), np.int32)

    def sums(flags: Any, lists: pa.Array) -> Any:
        return np.diff(np.append(0, np.cumsum(flags))[lists.offsets.to_numpy()])

    sizes = sums(is_word, pieces)
    sentences = sums(sizes > 0, lines)
    # A blank line is no sentence, but a blank text is an empty one.
    is_sentence = sizes > 0
    is_sentence[lines.offsets.to_numpy()[:-1][sentences == 0]] = True
    lengths = (sizes + 2) * is_sentence
    ends = np.cumsum(lengths[is_sentence])
    word_ids = np.zeros(ends[-1], np.int32)
    word_ids[ends - 1], word_ids[ends - lengths[is_sentence]] = EOS, BOS
    word_ids[word_ids == 0] = known[coded.indices.to_numpy()[is_word]]
    return Tokens(word_ids, np.append(0, np.cumsum(sums(lengths, lines))), sentences)
