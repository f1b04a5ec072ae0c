"""Each token's place in its text."""

import random

import pytest

from lmdb_sql.core.tokenizers import TOKENIZERS, tokenizer_named
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.spans import tokens_in
from lmdb_sql.text.splitters import splitter_of

PARTS = [
    *"aA.,'’!1 \n\r\t\0\xa0\xad\u200b\u200f\u2028ﬁİΣＡ．１鲸▁ه😀\u0301\u030c\u0338\ufe0f\u200d"
]
PARTS += ["J", "\u1100\u1161\u11a8", "\u0b47\u0b3e", "\u0958", "<s>", "</s>", "<unk>", "U.S.", "="]


def written(name, text):
    sentences = tokens_in(tokenizer_named(name, False), Codec(), text)
    return [[text[start:end] for _, start, end in tokens] for tokens in sentences]


def test_a_token_is_found_as_it_was_written():
    text = "The ﬁrst co\xadop in İzmir\u200f, E\u0301te\u0301!\nSo"
    words = ["The", "ﬁrst", "co\xadop", "in", "İzmir\u200f", ",", "E\u0301te\u0301", "!"]
    assert written("words", text) == [words, ["So"]]
    assert written("whitespace", "<s> a\t<s> b, </s>\n\nc") == [["a", "<s>", "b,"], ["c"]]
    assert written("chars", "e\u0301  b") == [["e\u0301", "  ", "b"]]


@pytest.mark.every_case
@pytest.mark.parametrize("tokenizer", [one for one in TOKENIZERS if not one.has_pieces], ids=str)
def test_the_places_are_in_order_and_hold_their_tokens(tokenizer):
    rng, splitter = random.Random(0), splitter_of(tokenizer)
    for _ in range(400):
        text = "".join(rng.choices(PARTS, k=rng.randrange(12)))
        sentences = tokens_in(tokenizer, Codec(), text)
        assert [[token.word for token in one] for one in sentences] == splitter.sentences(text)
        places = [place for one in sentences for token in one for place in token[1:]]
        assert places == sorted(places), ascii(text)
        for word, start, end in (token for one in sentences for token in one):
            if word.isascii() and word.isalpha() and text[start:end].isascii():
                assert splitter.normalised(text[start:end]) == word, ascii(text)
