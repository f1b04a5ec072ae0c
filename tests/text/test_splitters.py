"""Python splits and folds as DuckDB does."""

import os
import random
import subprocess
import sys
import zlib
from base64 import b64decode

import pytest

import lmdb_sql
from lmdb_sql.core.tokenizers import TOKENIZERS
from lmdb_sql.corpus import appending
from lmdb_sql.text import dfa_runner, write_tables
from lmdb_sql.text.patterns import table
from lmdb_sql.text.splitters import splitter_of

CODE_POINTS = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
WORDS = (
    "the The He a I J no Fig et al Mr etc www com http 7 1,000 .5 <unk> <s> </s> don’t \x1e \x1f"
)
ODD = "ΟΔΟΣ σ é e\u0301 Я İ ı ſ \u212a 漢 ７ ． ﬁ 👍 \u200d \u00ad \0 \v \r \t \u00a0 ▁ :// @ ..."
PARTS = [*WORDS.split(" "), *ODD.split(" "), *""".....!?,;'’"“«»()[]-—_/。\n""", *" " * 25]

# These reach the rules for abbreviations, addresses, numbers and hidden ends.
PHRASES = "etc. U.S. e.g. end. The It, Oh! how Jan. Ph.D. x@y.org https://a.b/c_(d) [12] 🇫🇷 J\u030c"
PROSE = [*PARTS, *PHRASES.split(" ") * 2, "The ", "et al. "]


@pytest.fixture(params=["plain", "compiled"])
def loops(request, monkeypatch):
    worth = 0 if request.param == "compiled" else float("inf")
    monkeypatch.setattr(dfa_runner, "_WORTH_IMPORTING", worth)
    monkeypatch.setattr(dfa_runner, "_WORTH_LOADING", worth)


def random_texts(seed, count, parts=PROSE):
    rng = random.Random(seed)
    return ["".join(rng.choices(parts, k=rng.randint(0, 30))) for _ in range(count)]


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
@pytest.mark.parametrize("macro", ["sentences", "marked_sentences", "normalised"])
def test_on_random_text(in_sql, tokenizer, macro):
    rng = random.Random(macro)
    texts = ["".join(rng.choices(PARTS, k=rng.randint(0, 12))) for _ in range(4000)]
    assert differences(in_sql, tokenizer, macro, texts) == []


@pytest.mark.parametrize("tokenizer", [TOKENIZERS[place] for place in (0, 2, 4, 5)], ids=str)
@pytest.mark.slow
def test_on_every_code_point(in_sql, tokenizer):
    """Between two letters, each shows whether it is a letter, a sign, a space or a stop."""
    texts = ["a".join(["", *CODE_POINTS[at : at + 256], ""]) for at in range(0, 0x110000, 256)]
    assert differences(in_sql, tokenizer, "sentences", texts) == []


@pytest.mark.usefixtures("loops")
@pytest.mark.parametrize("tokenizer", [*TOKENIZERS[:4], TOKENIZERS[5]], ids=str)
def test_packed_texts_have_the_sentences_of_the_macro(in_sql, tokenizer):
    texts = [None, "", " ", *random_texts(1, 2000), None]
    expected = [
        None if sentences is None else "\n".join(map(" ".join, sentences))
        for sentences in in_sql(tokenizer, "sentences", texts)
    ]
    packed = splitter_of(tokenizer).packed(texts)
    packed.validate(full=True)
    assert packed.to_pylist() == expected
    assert len(splitter_of(tokenizer).packed([])) == 0


@pytest.mark.slow
def test_packing_under_whitespace_keeps_the_texts():
    for texts in (["a  b\tc\r", None, "", "é"], ["a\0b", None]):
        assert splitter_of(TOKENIZERS[4]).packed(texts).to_pylist() == texts


@pytest.mark.usefixtures("loops")
@pytest.mark.slow
def test_half_a_character_is_packed_as_the_replacement_character():
    assert splitter_of(TOKENIZERS[0]).packed(["A \ud83d b"]).to_pylist() == ["a \ufffd b"]


@pytest.mark.parametrize("tokenizer", TOKENIZERS[:5], ids=str)
@pytest.mark.slow
def test_a_large_import_stores_what_a_small_one_does(monkeypatch, caplog, tokenizer):
    # The order of the last two marks depends on the version of Unicode.
    parts = [part for part in PROSE if part != "J\u030c"] + ["a\U0001e08f\u0323", "\U0001e4ec"]
    imports = [[None, *random_texts(2, 500, parts)], ["J\u030cam Tart", "Plum"], [" ", "a"]]
    stored = []
    for limit in (appending.LARGE_IMPORT, 0):
        monkeypatch.setattr(appending, "LARGE_IMPORT", limit)
        caplog.clear()
        with lmdb_sql.connect() as store:
            for texts in imports:
                store.import_texts(texts, tokenizer=tokenizer.name, keep_case=tokenizer.keep_case)
            tables = [store.sql(f"from _lmdb.{name}") for name in ("tokens", "words", "forms")]
            sizes = store.sql("select document_id, sentences, words from _lmdb.documents")
        stored.append([*tables, sizes, caplog.messages])
    assert stored[0] == stored[1]


@pytest.mark.slow
def test_the_tables_are_what_duckdb_and_the_patterns_give():
    """If not, run `python -m lmdb_sql.text.write_tables`."""
    for name, expected in write_tables.tables(bytes).items():
        stored = dict(table(name))
        if "automata" in stored:
            stored["automata"] = {
                pattern: [zlib.decompress(b64decode(part)) for part in parts]
                for pattern, parts in stored["automata"].items()
            }
        assert [key for key in expected if stored[key] != expected[key]] == []


def run_python(program, **variables):
    start = """
import os, sys
from lmdb_sql.core.tokenizers import TOKENIZERS
from lmdb_sql.text.splitters import splitter_of
words = splitter_of(TOKENIZERS[0])
"""
    command = [sys.executable, "-c", start + program]
    return subprocess.check_output(command, env=os.environ | variables, text=True, timeout=300)


@pytest.mark.slow
def test_splitting_a_little_text_imports_no_large_library():
    program = """
assert words.sentences("ΟΔΟΣ 👍") == [["οδος", "👍"]]
print({"duckdb", "jinja2", "numba", "numpy"} & {*sys.modules})
"""
    assert run_python(program) == "set()\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork.")
@pytest.mark.slow
def test_much_text_is_split_without_a_folder_for_the_cache_and_after_a_fork():
    program = """
assert len(words.sentences("Go on. " * 100_000)) == 100_000 and "numba" in sys.modules
if not os.fork():
    print(words.sentences("Go on."), flush=True)
    os._exit(0)
os.wait()
"""
    # This locator finds no folder for a file that is not in a zip archive.
    output = run_python(program, NUMBA_CACHE_LOCATOR_CLASSES="ZipCacheLocator")
    assert output == "[['go', 'on', '.']]\n"
