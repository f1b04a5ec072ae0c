"""The probabilities of mixed and pruned models are checked in answers/test_properties.py."""

import gzip
import json

import pytest
from helpers import rows

import lmdb_sql


@pytest.fixture
def parts(store):
    for name in "ab":
        store.import_texts([" ".join([name] * 50)], corpus=name)
        store.train(name, order=1, smoothing="witten-bell")
    return store


def test_tuning_finds_the_shares_of_the_held_out_text(parts, write):
    parts.mix(["a", "b"], into="both", tune=write("dev.txt", "a a a b\n\nzebra\n"))
    [(options,)] = rows(parts, "select options from models where name = 'both'")
    # Both parts give </s> the same, so only the words decide.
    assert json.loads(options)["weights"] == pytest.approx([0.75, 0.25], abs=1e-4)


@pytest.mark.slow
def test_a_part_gains_nothing_by_expecting_unknown_words(parts, write):
    parts.train("b", model="ignorant", order=1, min_count=99)
    parts.mix(["a", "ignorant"], into="both", tune=write("dev.txt", "a a zebra zebra zebra"))
    [(options,)] = rows(parts, "select options from models where name = 'both'")
    assert json.loads(options)["weights"][1] < 1e-3


@pytest.mark.slow
def test_a_derived_model_is_stale_with_the_text_behind_it(parts):
    derived = [parts.mix(["a", "b"], into="both", weights="0.5, 0.5")]
    derived.append(parts.prune("both", into="small", entropy=1e-6))
    assert [model.is_stale for model in derived] == [False, False]
    parts.remove(corpus="b")
    assert [model.is_stale for model in derived] == [True, True]


@pytest.mark.parametrize("weights", [None, [1], [0.5, 0.6], [1, 0], "a,b", "nan,nan"])
@pytest.mark.slow
def test_bad_weights(parts, weights):
    with pytest.raises(lmdb_sql.UsageError, match="`weights=`"):
        parts.mix(["a", "b"], into="both", weights=weights)


@pytest.mark.slow
def test_models_that_cannot_be_mixed_or_pruned(parts, write):
    parts.train("a", model="counts", smoothing="mle")
    parts.import_arpa(write("lm", "\\data\\\nngram 1=1\n\\1-grams:\n-1 a\n\\end\\"), model="tenth")
    for name, reason in [("counts", "does not back off"), ("tenth", "sum to")]:
        with pytest.raises(lmdb_sql.UsageError, match=reason):
            parts.mix(["a", name], into="both", weights=[0.5, 0.5])
        with pytest.raises(lmdb_sql.UsageError, match=reason):
            parts.prune(name, into="small", entropy=1e-6)
    parts.import_texts(["a"], corpus="chars", tokenizer="chars")
    parts.train("chars")
    with pytest.raises(lmdb_sql.UsageError, match="different tokenizers"):
        parts.mix(["a", "chars"], into="both", weights=[0.5, 0.5])
    with pytest.raises(lmdb_sql.UsageError, match="`replace=True`"):
        parts.prune("a", into="B", entropy=1e-6)


@pytest.mark.slow
def test_stupid_backoff_has_no_perplexity(parts):
    model = parts.train("a", model="stupid", smoothing="stupid-backoff")
    assert model.score_many(["a"])["perplexity"].to_pylist() == [None]
    with pytest.raises(lmdb_sql.UsageError, match="do not sum to 1"):
        model.perplexity(["a"])


def test_a_tuned_mix_beats_both_of_its_parts(shared, store, write):
    prose = shared / "data/prose"
    lines = gzip.decompress((prose / "inaugural.jsonl.gz").read_bytes()).splitlines()
    speeches = [json.loads(line)["text"] for line in lines]
    held_out, test = speeches[3::10], speeches[7::10]
    store.import_texts([s for s in speeches if s not in held_out + test], corpus="speeches")
    for book in sorted(prose.glob("*.txt")):
        store.import_files(book, corpus="books", encoding="latin-1")
    words = rows(store, "select word from vocabulary group by word having sum(count) > 1")
    vocabulary = write("words.txt", "\n".join(word for (word,) in words))
    models = [store.train(name, vocab_file=vocabulary) for name in ("books", "speeches")]
    tune = write("held_out.json", json.dumps(held_out))
    both = store.mix(["books", "speeches"], into="both", tune=tune)
    perplexities = [model.perplexity(test).perplexity for model in [both, *models]]
    assert perplexities[0] < min(perplexities[1:])


@pytest.mark.slow
def test_unigrams_that_nearly_sum_to_one_do_so_afterwards(store, write):
    arpa = "\\data\\\nngram 1=2\n\\1-grams:\n-0.297 a\n-0.297 </s>\n\\end\\"
    store.import_arpa(write("lm", arpa))
    assert store.prune(into="small", entropy=0).prob("a") == pytest.approx(0.5)
