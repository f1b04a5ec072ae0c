"""Python splits and folds as DuckDB does."""

import random

import pytest

import lmdb_sql
from lmdb_sql.catalog.tokenizers import TOKENIZERS
from lmdb_sql.corpus.splitters import splitter_of

CODE_POINTS = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
WORDS = (
    "the The He a I J no Fig et al Mr etc www com http 7 1,000 .5 <unk> <s> </s> don’t \x1e \x1f"
)
ODD = "ΟΔΟΣ σ é e\u0301 Я İ ı ſ \u212a 漢 ７ ． ﬁ 👍 \u200d \u00ad \0 \v \r \t \u00a0 ▁ :// @ ..."
PARTS = [*WORDS.split(" "), *ODD.split(" "), *""".....!?,;'’"“«»()[]-—_/。\n""", *" " * 25]


@pytest.fixture(scope="module")
def in_sql():
    with lmdb_sql.connect() as store:
        yield lambda tokenizer, macro, texts: store.sql(
            f"select {tokenizer.schema}.{macro}(unnest) from unnest(?)", [texts]
        )[0].to_pylist()


def differences(in_sql, tokenizer, macro, texts):
    in_python = map(getattr(splitter_of(tokenizer), macro), texts)
    pairs = zip(texts, in_python, in_sql(tokenizer, macro, texts), strict=True)
    return [ascii(text[:100]) for text, ours, theirs in pairs if ours != theirs][:3]


@pytest.mark.parametrize("tokenizer", TOKENIZERS, ids=str)
@pytest.mark.parametrize("macro", ["sentences", "marked_sentences", "spelling"])
def test_on_random_text(in_sql, tokenizer, macro):
    dice = random.Random(macro)
    texts = ["".join(dice.choices(PARTS, k=dice.randint(0, 12))) for _ in range(4000)]
    assert differences(in_sql, tokenizer, macro, texts) == []


@pytest.mark.parametrize("tokenizer", [TOKENIZERS[place] for place in (0, 2, 4, 5)], ids=str)
def test_on_every_code_point(in_sql, tokenizer):
    """Between two letters, each shows whether it is a letter, a sign, a space or a stop."""
    texts = ["a".join(["", *CODE_POINTS[at : at + 256], ""]) for at in range(0, 0x110000, 256)]
    assert differences(in_sql, tokenizer, "sentences", texts) == []
