import gzip
import math
import shutil
import subprocess

import pytest
from helpers import random_corpus
from oracle import Lmplz
from pytest import approx

from lmdb_sql.build import runner

SENTENCES = [*random_corpus(3, size=120, vocabulary=60), []]
TEXT = "".join(" ".join(words) + "\n" for words in SENTENCES)
ALLOWED = [f"w{rank}" for rank in range(1, 40, 2)] + ["unseen"]


def numbers(arpa):
    """The log probability and the back-off weight of each n-gram."""
    lines = [line.split("\t") for line in arpa.splitlines() if "\t" in line]
    return {tuple(words.split()): (float(p), sum(map(float, rest))) for p, words, *rest in lines}


def expected_of(oracle):
    return {
        ngram: (
            0 if ngram == ("<s>",) else math.log10(oracle.estimate(ngram[-1], ngram[:-1])),
            math.log10(oracle.interpolation_weight(ngram)) if len(ngram) < oracle.order else 0,
        )
        for ngram in oracle.ngrams()
    }


def assert_close(found, expected):
    assert found.keys() == expected.keys()
    for ngram, values in expected.items():
        assert found[ngram] == approx(values, abs=1e-5), ngram


@pytest.fixture
def allowed(write, monkeypatch):
    monkeypatch.chdir(write("allowed", " ".join(ALLOWED).replace("1 ", "1\r\n\t")).parent)


@pytest.mark.parametrize(
    ("flags", "meaning"),
    [
        ("--interpolate_unigrams --vocab_pad=500 --discount_fallback", {"pad": 500}),
        ("--interpolate_unigrams 0", {"interpolates": False}),
        ("--prune 2 2 3 --vocab_pad 5 --limit_vocab_file=", {"prune": [2, 2, 3]}),
        (
            "--limit_vocab allowed --prune=0 1 --interpolate_unigrams=on",
            {"allowed": ALLOWED, "prune": [0, 1, 1]},
        ),
    ],
)
def test_flags_that_change_the_model(cli, allowed, monkeypatch, flags, meaning):
    monkeypatch.setattr(runner, "TOKENS_PER_SLICE", 400)
    found = numbers(cli("estimate", *flags.split(), "-o3", stdin=TEXT).stdout)
    assert_close(found, expected_of(Lmplz(SENTENCES, 3, **meaning)))


@pytest.mark.slow
def test_given_discounts_serve_where_the_counts_give_none(cli):
    text = ["a b a", "b b", "a b a", "b a b", "a b a"]
    result = cli("estimate", "--discount_fallback", 0.2, 0.7, "-o", 2, stdin="\n".join(text))
    oracle = Lmplz([line.split() for line in text], 2, fallback=(0.2, 0.7, 0.7))
    assert_close(numbers(result.stdout), expected_of(oracle))
    assert "(0.2, 0.7, 0.7)" in result.stderr


@pytest.mark.slow
def test_discounts_of_0_leave_nothing_over(cli):
    found = numbers(cli("estimate", "-o", 2, "--discount_fallback=0", stdin="a\n").stdout)
    assert (found["<unk>",][0], found["a",][1], found["a", "</s>"][0]) == (-99, -99, 0)


@pytest.mark.slow
def test_skipped_symbols_are_spaces_and_other_flags_change_nothing(cli, tmp_path):
    idle = "--vocab_estimate 9 --sort_block=1M --minimum_block 8K --block_count 3 --verbose_header"
    flags = ["--skip_symbols", *idle.split(), "--renumber", "-S", "20%", "-T", tmp_path / "lm"]
    marked = "<s> a <unk> <unk>\tb </s> a<s> </s>\n<s> </s>\n<UNK> <s> b\n"
    found = numbers(cli("estimate", "--order=2", *flags, stdin=marked).stdout)
    assert_close(found, expected_of(Lmplz([["a", "b", "a<s>"], [], ["<UNK>", "b"]], 2)))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--intermediate model", "--intermediate"),
        ("--collapse_values", "--collapse_values"),
        ("--vocab_pad 9 --interpolate_unigrams 0", "--vocab_pad"),
        ("--vocab_pad=-1", "--vocab_pad"),
        ("--discount_fallback 1.5", "--discount_fallback"),
        ("--discount_fallback 0.5 1 1 1", "--discount_fallback"),
        ("--discount_fallback=half", "--discount_fallback"),
        ("--prune 1 0", "never falling"),
        ("--limit_vocab_file missing", "Cannot read missing"),
        ("--limit_vocab_file allowed --arpa allowed", "is an input"),
    ],
)
def test_refusals(cli, allowed, flags, message):
    assert message in cli.error("estimate", "-o", 2, *flags.split(), stdin=TEXT)


@pytest.mark.skipif(not shutil.which("lmplz"), reason="KenLM's lmplz is not on the path")
def test_lmplz_agrees_on_real_text(cli, shared, write):
    text = gzip.decompress((shared / "data/corpora/books.test.txt.gz").read_bytes())
    words = write("words", b" ".join(text.split()[:50_000]))
    flags = ["-o3", "-S200M", "--prune", "1", "--vocab_pad=9000", f"--limit_vocab_file={words}"]
    theirs = subprocess.run(["lmplz", *flags], input=text, capture_output=True, check=True).stdout
    assert_close(numbers(cli("estimate", *flags, stdin=text).stdout), numbers(theirs.decode()))
