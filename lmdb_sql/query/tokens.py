"""Turns a batch of texts into one array of word ids."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lmdb_sql.query import loops
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.text.splitters import Sentences
from lmdb_sql.text.strings import whole_characters

Texts = list[str | None]


class Tokens(NamedTuple):
    """Holds the tokens of several texts end to end, with their sentence markers."""

    word_ids: Any
    bounds: Any
    """The place where each text begins, followed by the place where the last one ends."""
    sentences: Any
    """The number of sentences in each text."""

    def logs(self, data: ModelData, member_id: int) -> Any:
        """Returns the fixed-point log probability of each token, which is 0 for <s>."""
        logs = np.empty(len(self.word_ids))
        data.call(loops.score_texts, data.trie.of_member(member_id), *self[:2], logs)
        return logs

    def sums_of(self, data: ModelData, logs: Any) -> Any:
        """Adds up `logs` for each text, and returns the four rows of `loops.sum_texts`."""
        sums = np.empty((4, len(self.sentences)))
        data.call(loops.sum_texts, *self[:2], logs, sums)
        return sums


def likely_tokens(predictor: Predictor, texts: Texts) -> int:
    characters = sum(map(len, filter(None, texts)))
    return len(texts) + characters // predictor.model.tokenizer.characters_per_token


def _coded(predictor: Predictor, texts: Texts) -> Texts:
    if not predictor.model.tokenizer.has_pieces:
        return texts
    return predictor.codec.texts([text and whole_characters(text) for text in texts])


def tokens_of(predictor: Predictor, data: ModelData, texts: Texts, bos: bool, eos: bool) -> Tokens:
    packed, size = predictor.splitter.packed(_coded(predictor, texts)), len(texts)
    _, offsets, text = packed.buffers()
    offsets, text = np.frombuffer(offsets, np.int64, size + 1), np.frombuffer(text or b"", np.uint8)
    is_null = (
        np.array([one is None for one in texts]) if packed.null_count else np.zeros(size, bool)
    )
    # At worst, every second byte is a sentence of one word, which takes three ids.
    word_ids = np.empty(3 * (len(text) + size) // 2 + 2 * size, np.int32)
    tokens = word_ids, np.zeros(size + 1, np.int64), np.zeros(size, np.int64)
    markers = bool(bos), bool(eos)
    data.call(loops.encode_texts, data.vocabulary.table, text, offsets, is_null, *markers, tokens)
    return Tokens(word_ids[: tokens[1][-1]], *tokens[1:])


def sequences_of(predictor: Predictor, texts: Texts, bos: bool, eos: bool) -> Iterator[Sentences]:
    """Yields each text's tokens as words. An empty text is one empty sentence; None has none."""
    for text in _coded(predictor, texts):
        whole = text if text is None or text.isascii() else whole_characters(text)
        sentences = [] if whole is None else predictor.splitter.sentences(whole) or [[]]
        marked = [["<s>", *words, "</s>"] for words in sentences]
        if marked and not bos:
            del marked[0][0]
        if marked and not eos:
            marked[-1].pop()
        yield marked


def words_of(
    predictor: Predictor, id_of: Callable[[str], int], texts: Texts, bos: bool, eos: bool
) -> tuple[list[str], Tokens]:
    """Returns the tokens both as words and as ids, for a caller who needs the unknown words."""
    words, bounds, sentences = list[str](), [0], []
    for sequences in sequences_of(predictor, texts, bos, eos):
        for sequence in sequences:
            words += sequence
        bounds.append(len(words))
        sentences.append(len(sequences))
    known = {word: id_of(word) for word in set(words)}
    word_ids = np.fromiter(map(known.__getitem__, words), np.int32, len(words))
    return words, Tokens(word_ids, np.array(bounds, np.int64), np.array(sentences, np.int64))
