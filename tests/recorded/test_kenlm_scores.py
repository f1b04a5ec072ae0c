"""KenLM's numbers on a small text, with no KenLM and no outside data. make.sh recorded them."""

from pathlib import Path

import pytest
from pytest import approx

HERE = Path(__file__).parent
RECORDED = dict(line.split("\t") for line in (HERE / "scores.tsv").read_text().splitlines())


@pytest.mark.parametrize("flags", RECORDED)
def test_each_sentence_scores_as_in_kenlm(store, flags):
    order, _, prune = flags.removeprefix("-o ").partition(" --prune ")
    store.import_files(HERE / "train.txt", tokenizer="whitespace")
    model = store.train(order=int(order), prune=prune or None)
    scores = model.score_many((HERE / "test.txt").read_text().splitlines())["log10_prob"]
    assert scores.to_pylist() == approx(list(map(float, RECORDED[flags].split())), rel=1e-6)


@pytest.mark.slow
def test_perplexity_without_oov_leaves_out_the_unknown_words(store):
    store.import_files(HERE / "train.txt", tokenizer="whitespace")
    model, text = store.train(), (HERE / "test.txt").read_text()
    known = [factor.log10_prob for factor in model.explain(text) if not factor.is_oov]
    expected = 10 ** (-sum(known) / len(known))
    assert model.perplexity(text.splitlines()).perplexity_without_oov == approx(expected)
