"""`lmdb_sql.kenlm`, on paper and, if it is installed, against KenLM. Real data is in `ctc/`."""

import copy
import gzip
import math
import os
import pickle
import subprocess
import sys
from itertools import combinations, product

import pytest
from helpers import random_corpus
from pytest import approx

import lmdb_sql
from lmdb_sql import kenlm

ARPA = """\\data\\
ngram 1=7
ngram 2=4
ngram 3=1

\\1-grams:
-3\t<unk>\t0
-99\t<s>\t-0.5
-1\t</s>\t0
-1.25\ta\t-0.25
-1.5\tb\t0
-1.75\tÉ\u00a0é\t0
-2\tnever\t0

\\2-grams:
-0.5\t<s> a\t-0.125
-0.75\ta b\t0
-0.375\tb </s>\t0
-inf\tb never\t0

\\3-grams:
-0.0625\t<s> a b

\\end\\
"""
LINES = [" ".join(words) for words in random_corpus(1)]
UNSEEN = [" ".join(words) for words in random_corpus(2, size=30, vocabulary=30)]
UNSEEN += ["", "w0 <s> w1 </s> w0 <unk> w1 <UNK> w0"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kenlm")
    (folder / "paper.arpa").write_bytes(ARPA.encode())
    with lmdb_sql.connect(folder / "a#b.duckdb") as store:
        store.import_texts(LINES, tokenizer="whitespace")
        store.train(model="full", order=3).export_arpa(folder / "full.arpa")
        store.train(model="stupid", order=1, smoothing="stupid-backoff")
    return folder


@pytest.fixture(scope="module")
def paper(folder):
    return kenlm.Model(folder / "paper.arpa")


@pytest.fixture(scope="module")
def trained(folder):
    return kenlm.Model(f"{folder}/a#b.duckdb#full")


def state_after(model, text, module=kenlm):
    state = module.State()
    model.NullContextWrite(state)
    for word in text.split():
        state, before = module.State(), state
        model.BaseScore(before, word, state)
    return state


def test_scores_follow_arpas_rule(paper):
    assert list(paper.full_scores("a b")) == [
        (-0.5, 2, False),
        (-0.0625, 3, False),
        (-0.375, 2, False),
    ]
    # The weights of `<s> a` and of `a`, then <unk>.
    assert list(paper.full_scores("a z", eos=False))[1] == (-0.125 - 0.25 - 3, 1, True)
    assert paper.score("a b") == -0.9375
    assert paper.score("a b", bos=False, eos=False) == -1.25 - 0.75
    assert paper.score("", eos=False) == 0
    assert paper.perplexity("a b") == approx(10 ** (0.9375 / 3))
    assert (paper.score("b never"), paper.perplexity("b never")) == (-math.inf, math.inf)


def test_words_are_taken_as_they_are(paper):
    text = " É\u00a0é\ta\v\fA\r\nb, "
    assert [oov for _, _, oov in paper.full_scores(text)] == [False, False, True, True, False]
    assert paper.score(text.encode()) == paper.score(text)
    assert paper.score(b"\xff") == paper.score("z")
    assert b"a" in paper
    with pytest.raises(TypeError, match="not list"):
        paper.score(["a"])


def test_markers_as_words(paper):
    assert paper.vocabulary == ["</s>", "<s>", "a", "b", "never", "É\u00a0é"]
    assert not any(word in paper for word in ("<unk>", "<UNK>", "", "a b"))
    assert list(paper.full_scores("<s> a <unk> <UNK> </s>", bos=False, eos=False)) == [
        (-99, 1, False),
        (-0.5, 2, False),
        (-3.375, 1, True),
        (-3, 1, True),
        (-1, 1, False),
    ]


@pytest.mark.slow
def test_capital_unk_overrides_the_other(write):
    model = kenlm.Model(write("both.arpa", ARPA.replace("\ta", "\t<UNK>").replace(" a", " <UNK>")))
    assert "<UNK>" not in model
    assert {next(model.full_scores(word)) for word in ("z", "<unk>", "<UNK>")} == {(-0.5, 2, True)}


def test_one_state_is_both_input_and_output(paper):
    state = kenlm.State()
    paper.BeginSentenceWrite(state)
    assert paper.BaseScore(state, "a", state) == -0.5
    found = paper.BaseFullScore(state, "b", state)
    assert (found.log_prob, found.ngram_length, found.oov) == (-0.0625, 3, False)
    paper.NullContextWrite(state)
    assert paper.BaseFullScore(state, "z", state) == kenlm.FullScoreReturn(-3, 1, True)


def test_states_keep_only_the_words_that_matter(paper):
    # `a b` has no weight and nothing follows it; `b` has no weight either, but has followers.
    assert state_after(paper, "a b") == state_after(paper, "b") != kenlm.State()
    assert state_after(paper, "a z") == state_after(paper, "b </s>") == kenlm.State()
    assert len({state_after(paper, text) for text in ("a", "b a", "<s> a")}) == 2
    assert kenlm.State() < state_after(paper, "a") <= state_after(paper, "<s> a")
    assert kenlm.State() != ()


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))]
)
def test_a_copied_state_goes_its_own_way(paper, clone):
    state = state_after(paper, "<s> a")
    other = clone(state)
    assert other == state
    assert paper.BaseScore(other, "b", other) == -0.0625
    assert other != state


@pytest.mark.slow
def test_a_state_of_another_model_is_refused(folder, paper, trained):
    state = state_after(trained, "w0 w1")
    with pytest.raises(lmdb_sql.UsageError, match="another model"):
        paper.BaseScore(state, "a", kenlm.State())
    again = pickle.loads(pickle.dumps(trained))
    assert again.BaseScore(state, "w0", kenlm.State()) == trained.BaseScore(state, "w0", state)
    assert paper.BaseScore(kenlm.State(), "a", state) == -1.25


@pytest.mark.slow
def test_a_long_sentence_is_the_sum_of_its_words(trained):
    line = " ".join(LINES)
    assert trained.score(line) == approx(sum(score for score, _, _ in trained.full_scores(line)))


def test_a_store_scores_as_its_arpa_file(folder, trained):
    exported = kenlm.Model(folder / "full.arpa")
    for line, bos in product(UNSEEN, [True, False]):
        assert list(trained.full_scores(line, bos)) == list(exported.full_scores(line, bos))
    assert trained.score("<s>", bos=False, eos=False) == 0


@pytest.mark.slow
def test_a_relative_compressed_file_with_a_hash_in_its_name(write, tmp_path, monkeypatch):
    write("lm", "The longer name comes first.")
    file = write("lm#1", gzip.compress(ARPA.encode()))
    monkeypatch.chdir(tmp_path)
    config = kenlm.Config()
    config.load_method = kenlm.LoadMethod.LAZY
    model = kenlm.LanguageModel(b"lm#1", config)
    assert (model.path, model.order, model.score("a b")) == (os.fsencode(file), 3, -0.9375)
    assert repr(model) == "<Model from b'lm#1'>"


def test_a_model_pickles_and_holds_no_lock(folder, trained):
    with lmdb_sql.connect(folder / "a#b.duckdb", wait=0):
        again = pickle.loads(pickle.dumps(trained))
    assert again.score(LINES[0]) == trained.score(LINES[0])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.arpa", "no such file"),
        ("missing.duckdb#full", "no such file"),
        ("paper.arpa#full", "not a store"),
        ("a#b.duckdb", "full, stupid"),
        ("a#b.duckdb#other", "no model"),
        ("a#b.duckdb#stupid", "cannot express"),
        ("lm.binary", "KenLM binary"),
    ],
)
def test_what_cannot_be_read_is_an_oserror(folder, name, cause):
    (folder / "lm.binary").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\0")
    with pytest.raises(OSError, match=f"Cannot read model .*{cause}") as caught:
        kenlm.Model(folder / name)
    assert isinstance(caught.value, lmdb_sql.Error)


@pytest.mark.slow
def test_the_module_is_imported_on_first_use():
    program = (
        "import sys, lmdb_sql; print('numpy' in sys.modules, lmdb_sql.kenlm.Model.__module__,"
        " 'kenlm' in lmdb_sql.__all__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["False", "lmdb_sql.kenlm", "False"]


def test_kenlm_itself_agrees(folder, trained, real_kenlm):
    theirs = real_kenlm.Model(str(folder / "full.arpa"))
    for line, bos in product(UNSEEN, [True, False]):
        assert list(trained.full_scores(line, bos)) == [
            (approx(log_prob, abs=1e-5), length, oov)
            for log_prob, length, oov in theirs.full_scores(line, bos)
        ]
    states = [
        (state_after(trained, line), state_after(theirs, line, real_kenlm)) for line in UNSEEN
    ]
    for (our_one, their_one), (our_other, their_other) in combinations(states, 2):
        assert (our_one == our_other) == (their_one == their_other)
