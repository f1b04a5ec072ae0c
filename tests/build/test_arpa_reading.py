import csv
import gzip
import math
import random

import pytest
from helpers import rows
from pytest import approx

import lmdb_sql
from lmdb_sql.build import arpa_reading
from lmdb_sql.files import streams

CLEAN = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-2\t<unk>\t0
-99\t<s>\t-0.5
-0.7\t</s>\t0
-0.5\ta\t-0.25
-0.6\tb\t0

\\2-grams:
-0.1\t<s> a\t-0.125
-1.5\ta a\t0

\\3-grams:
-0.2\tb a b

\\end\\
"""
# <s> a is stored. b backs off twice. b a and a b were pruned away, though b a b was not.
SCORE = -0.1 + (-0.125 - 0.25 - 0.6) - 0.5 - 0.2 - 2 - 0.7


def load(store, write, content):
    return store.import_arpa(write("model.arpa", content), replace=True)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n").replace("\t", "  "),
        "Made by a toolkit. It starts at\n\\data\\\nngram 1=nr\n\\1-grams:\np w\n\\end\\\n" + CLEAN,
        CLEAN.replace("\t0\n", "\n").replace("-0.5", "-5E-01").replace("<unk>", "<UNK>").rstrip(),
        CLEAN.replace("3=1", "3 =  1\nngram 4=0").replace("\\end", "\\4-grams:\n\\end"),
        gzip.compress(CLEAN.replace("-99", "-inf").encode()),
    ],
    ids=range(6),
)
def test_what_toolkits_write(store, write, saved):
    assert load(store, write, saved).score("a b a b zebra") == approx(SCORE)


@pytest.mark.slow
def test_a_fault_in_a_later_batch_has_its_line(store, write, monkeypatch):
    monkeypatch.setattr(arpa_reading, "_BATCH_CHARACTERS", 50)
    monkeypatch.setattr(streams, "_CHUNK", 7)
    assert load(store, write, CLEAN.replace("-0.2\t", "-.2\t")).score("a b a b c") == approx(SCORE)
    with pytest.raises(lmdb_sql.InputError, match=r"Line 11 .* number"):
        load(store, write, CLEAN.replace("-0.6", "x").replace("-0.7", "+0.0"))


@pytest.mark.slow
def test_next_words_where_storing_lowers_a_word(store, write):
    model = load(store, write, CLEAN)
    assert model.next_words("a", 1)[0][::2] == ("b", approx(-0.85))
    assert model.next_words_many(["a", "b"], 1)[0] == model.next_words("a", 1)


@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
@pytest.mark.slow
def test_a_text_may_spell_the_unknown_word_as_its_model_does(store, write, tokenizer):
    file = write("lm.arpa", CLEAN.replace("<unk>", "<UNK>").replace("a a", "a <UNK>"))
    model = store.import_arpa(file, tokenizer=tokenizer)
    assert model.score("a <UNK>") == model.score("a zebra") == approx(-0.1 - 0.125 - 1.5 - 0.7)
    assert [factor.is_oov for factor in model.explain("a <UNK>")] == [False, True, False]
    assert model.prob("<UNK>", "b a") == approx(10**-1.5)


@pytest.mark.slow
def test_of_a_repeated_end_the_first_counts(store, write, caplog):
    patched = CLEAN.replace("1=5", "1=7").replace("-0.7\t", "-0.3 </s> -0.5\n0 </s>\n-0.7\t")
    assert load(store, write, patched).score("a b a b zebra") == approx(SCORE + 0.7 - 0.3)
    assert "Line 10 of" in caplog.text
    assert "log probability -0.3." in caplog.text


@pytest.mark.slow
def test_minus_infinity_is_kept(store, write):
    model = load(store, write, CLEAN.replace("-1.5", "-inf"))
    assert (model.prob("a", "a"), model.score("a a")) == (0, -math.inf)
    assert [word.word for word in model.next_words("a")] == ["b", "</s>"]
    assert rows(store, "select log10_prob from lm_main.ngrams where context = 'a'") == [
        (-math.inf,)
    ]


@pytest.mark.slow
def test_missing_markers_and_positive_values_load_with_a_notice(store, write, caplog):
    model = load(store, write, "\\data\\\nngram 1=1\n\\1-grams:\n0.001 yes\n\\end\\")
    assert model.score("yes no") == approx(0.001 - 100 - 100)
    assert all(part in caplog.text for part in ["no <s>", "no </s>", "no <unk>", "above 0"])
    assert all(check.ok for check in store.check())


@pytest.mark.parametrize(
    ("line", "typed", "number"), [("b\t0", "b 400", 11), ("b a b", "b a b 2", 18)]
)
@pytest.mark.slow
def test_a_number_after_the_words_is_pointed_out(cli, path, write, line, typed, number):
    assert "Line" not in cli("import-arpa", path, write("clean.arpa", CLEAN)).stderr
    file = write("odd.arpa", CLEAN.replace(line, typed))
    assert f"Line {number} of" in cli("import-arpa", path, file, "--replace").stderr
    assert ("1e398" in cli("explain", path, "b").stdout) == (number == 11)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN[: CLEAN.index("-1.5")], "Line 14 .* truncated"),
        (CLEAN.replace("-1.5\ta a\t0\n", ""), "1 2-grams, but its header says 2"),
        (CLEAN.replace("-1.5", "nan"), "Line 15 .* number"),
        (CLEAN.replace("-0.6", "7"), "Line 11 .* above 0"),
        (CLEAN.replace("a a\t0", "a"), "Line 15 .* no 2-gram"),
        (CLEAN.replace("a a\t0", "a a a"), "Line 15 .* too many"),
        (CLEAN.replace("a a", "a c"), "Line 15 .* number 2, that is not among"),
        (CLEAN.replace("a a", "<s> a"), "Line 15 .* repeats the n-gram of line 14"),
        (CLEAN.replace("-0.6\tb", "-0.6\ta"), "Line 11 .* repeats the n-gram of line 10"),
        (CLEAN.replace("-0.6\tb", "x\t</s>"), "Line 11 .* number"),
        (CLEAN.replace("-0.7\t", "0 </s>\n-0.7\t"), "6 1-grams, but its header says 5"),
        (CLEAN.replace("2=2", "2=two"), "Line 3 .*ngram 2=COUNT"),
        (CLEAN.replace("\\3-", "\\4-"), "Line 17 .* heading"),
        ("iARPA\n\n" + CLEAN, "compile-lm"),
        (CLEAN + CLEAN, "Line 26 .* second model"),
        ("Call me Ishmael.", "not an ARPA file"),
        ("mmap lm http://kheafield.com/code format version 5\n\0", "KenLM binary"),
    ],
    ids=range(17),
)
def test_refusals_name_the_line_and_store_nothing(store, write, content, message):
    with pytest.raises(lmdb_sql.InputError, match=message):
        load(store, write, content)
    assert rows(store, "from models") == []


@pytest.mark.slow
def test_fuzzed_files_end_in_a_model_or_an_input_error(store, write):
    rng = random.Random(5)
    junk = ["", "\n", " ", "\\", "-", "1e999", "inf", "9" * 30, "\0", "é", "<s>", "\\end\\\n", "="]
    outcomes = set()
    for _ in range(120):
        text = CLEAN
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(junk) + text[at + rng.choice([0, 1, 1, 9]) :]
        try:
            outcomes.add(math.isnan(load(store, write, text).score("a b")))
        except lmdb_sql.InputError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}


def test_files_of_other_toolkits(shared, store):
    with open(shared / "reference/arpa_scores.tsv") as table:
        expected = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    files = [file for file in (shared / "data/arpa").iterdir() if file.is_file()]
    assert {file.name for file in files} == {row["file"] for row in expected}
    for file in files:
        wanted = [row for row in expected if row["file"] == file.name]
        scores = store.import_arpa(file, replace=True).score_many(row["text"] for row in wanted)
        assert scores["log10_prob"].to_pylist() == [
            approx(float(row["log10_prob"]), abs=1e-3) for row in wanted
        ], file.name


@pytest.mark.slow
def test_words_that_a_context_makes_rarer_give_way_to_the_next_unigrams(store, write):
    unigrams = [f"-{place} {word}" for place, word in enumerate("abcdef", 1)]
    bigrams = [f"-9 a {word}" for word in "abcde"]
    lines = ["\\data\\", "ngram 1=6", "ngram 2=5", "\\1-grams:", *unigrams, "\\2-grams:", *bigrams]
    model = store.import_arpa(write("lm", "\n".join([*lines, "\\end\\"])))
    assert store.sql("from lm_main.next_words('a', k := 1)")["word"].to_pylist() == ["f"]
    assert model.next_words("a", 1)[0].word == "f"
