"""A member of a group is the model of its own documents, over the group's vocabulary."""

import pickle
from random import Random

import pyarrow as pa
import pytest
from pytest import approx

import lmdb_sql

CASES = [
    ("kneser-ney", 1, {}),
    ("kneser-ney", 4, {}),
    ("kneser-ney", 3, {"prune": "0,1"}),
    ("witten-bell", 2, {"min_count": 3}),
    ("absolute", 2, {}),
    ("katz", 3, {}),
    ("stupid-backoff", 3, {}),
    ("add-k", 2, {"k": 0.1}),
    ("mle", 2, {}),
]
WORDS = [f"{first}{second}" for first in "abc" for second in "defghij"]


def sentence(rng, words):
    return " ".join(rng.choices(words, range(len(words), 0, -1), k=rng.randint(1, 7)))


@pytest.fixture(scope="module")
def corpus():
    rng = Random(16)
    rows = [("it's; big", sentence(rng, WORDS[:14])) for _ in range(60)]
    rows += [("other", sentence(rng, WORDS[::-1][:15])) for _ in range(25)]
    rows += [("tiny", "ad"), (None, "unlabelled words")]
    with lmdb_sql.connect() as store:
        table = pa.table(list(zip(*rows, strict=True)), ["kind", "text"])
        store.import_table(table, tokenizer="whitespace")
        yield store


def answers(model, texts):
    contexts = ["", "<s>", "cj", "zz ad", *texts[:6]]
    return [
        model.ngram_counts,
        [model.next_words(context, k) for context in contexts for k in (3, 50)],
        model.prob_many(["ad", "cj", "zz"] * len(contexts), sorted(contexts * 3)),
        model.score_many(texts).to_pylist(),
        model.score_many(texts, bos=False).to_pylist(),
        [model.explain(text) for text in texts[:6]],
        model.complete("ad c"),
        model.generate(count=3, seed=1, temperature=0, max_words=5),
    ]


def sql_answers(store, name, label, texts):
    given = ", label := $label" if label else ""
    queries = [
        f"select lm_{name}.score(text{given}), lm_{name}.prob('cj', text{given}) from texts",
        f"from lm_{name}.score_table('texts', 'text'{given})",
        f"from texts, lm_{name}.next_words(text, k := 30{given}) order by all",
        f"from lm_{name}.explain($texts[1] || ' cj ad zz'{given})",
        f"from lm_{name}.complete('ad c'{given})",
        f"select n, context, word, log10_prob, log10_backoff from lm_{name}.ngrams "
        + "where label = $label " * bool(label)
        + "order by all",
    ]
    values = {"texts": ["", *texts[:5]]} | ({"label": label} if label else {})
    start = "with texts as (select unnest($texts) as text)"
    return [[*store.sql(f"{start} {query}", values).to_pydict().values()] for query in queries]


def flat(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [x for one in value for x in flat(one)] if isinstance(value, list | tuple) else [value]


def about(value):
    return [approx(one, rel=1e-9) if isinstance(one, float) else one for one in flat(value)]


@pytest.mark.parametrize(("smoothing", "order", "options"), CASES)
@pytest.mark.slow
def test_a_member_equals_the_model_of_its_documents(corpus, tmp_path, smoothing, order, options):
    rng, settings = Random(order), {"smoothing": smoothing, "order": order, "replace": True}
    texts = [sentence(rng, rng.sample([*WORDS, "zz"], 22)) for _ in range(30)]
    group = corpus.train(model="g", by="kind", **settings, **options)
    assert group.labels == ["it's; big", "other", "tiny"]
    words = corpus.sql("select distinct word from lm_g.ngrams")["word"].to_pylist()
    assert "unlabelled" not in words
    (tmp_path / "words").write_text("\n".join(words))
    settings |= {key: value for key, value in options.items() if key != "min_count"}
    loaded = pickle.loads(pickle.dumps(group.load()))
    for label in ["it's; big", "tiny"]:
        where = "metadata->>'kind' = '{}'".format(label.replace("'", "''"))
        alone = corpus.train(model="one", where=where, vocab_file=tmp_path / "words", **settings)
        expected = about(answers(alone.load(), texts))
        assert flat(answers(corpus.model("g", label=label), texts)) == expected
        assert flat(answers(loaded.member(label), texts)) == expected
        expected = about(sql_answers(corpus, "one", None, texts))
        assert flat(sql_answers(corpus, "g", label, texts)) == expected
        if smoothing in ("kneser-ney", "katz"):
            files = tmp_path / "member.arpa", tmp_path / "alone.arpa"
            for model, file in zip([group.member(label), alone], files, strict=True):
                model.export_arpa(file)
            assert sorted(files[0].read_text().split("\n")) == sorted(
                files[1].read_text().split("\n")
            )
    assert [check for check in corpus.check() if not check.ok] == []


def test_a_member_answers_from_the_store_as_from_memory(corpus, monkeypatch):
    monkeypatch.setattr("lmdb_sql.store.stored.LOADING", float("inf"))
    group = corpus.train(model="g", by="kind", order=3, replace=True)
    texts = ["ad ae cj", "cj ci zz ad", "ad"]
    assert answers(group.member("other"), texts) == answers(group.load().member("other"), texts)
    assert group.classify_many(texts, all=True) == group.load().classify_many(texts, all=True)
