import json
import random

import pytest
from helpers import random_corpus, rows

import lmdb_sql
from lmdb_sql.build import runner
from lmdb_sql.build.plan import plan
from lmdb_sql.build.settings import Training
from lmdb_sql.corpus import appending

LINES = [" ".join(words) for words in random_corpus(1, size=400, vocabulary=60)]


def trained(batches, **options):
    with lmdb_sql.connect() as store:
        for batch in batches:
            store.import_texts(batch, tokenizer="whitespace")
        model = store.train(order=4, **options)
        return rows(store, "from lm_main.ngrams order by all"), model.generate(count=3, seed=1)


@pytest.fixture(scope="module")
def expected():
    return trained([LINES])


@pytest.mark.slow
def test_the_order_of_the_text_and_appending_change_nothing(expected):
    shuffled = random.Random(0).sample(LINES, len(LINES))
    assert trained([shuffled[:100], shuffled[100:]]) == expected


@pytest.mark.parametrize("tokens_per_slice", [500, 40])
def test_slices_batches_threads_and_memory_change_nothing(expected, monkeypatch, tokens_per_slice):
    monkeypatch.setattr(runner, "TOKENS_PER_SLICE", tokens_per_slice)
    monkeypatch.setattr(appending, "BATCH_TOKENS", 1)
    assert trained([LINES], threads=3, memory_limit="2GB") == expected


@pytest.mark.slow
def test_limits_of_one_training_do_not_outlast_it(store):
    settings = "select current_setting('threads'), list(database_name) from duckdb_databases()"
    before = rows(store, settings)
    store.import_texts(LINES)
    store.train(threads=7)
    assert rows(store, settings) == before


@pytest.mark.slow
def test_no_step_has_more_rows_than_the_text_has_tokens(store):
    """Joined to each other first, the 300 contexts and 300 suffixes of `hub` give 90,000."""
    store.import_texts([f"a{i} hub b{i}" for i in range(300)] * 2, tokenizer="whitespace")
    tokens = 600 * 5

    def most_rows(node):
        return max([node["intermediate_rows"], *map(most_rows, node.get("children", []))])

    with store.engine.connect() as connection:
        run = connection.exec_driver_sql
        run("create temp view selected_tokens as from _lmdb.tokens")
        run("create temp view selected_words as from _lmdb.words")
        row = ", ".join(f"{value} as {name}" for name, value in Training(4).row().items())
        run(f"create temp view settings as select {row}")
        run("create temp table listed_words (word varchar)")
        for step in plan(Training(4), tokens):
            profile = json.loads(run(f"explain (analyze, format json) {step.select}").one()[1])
            assert 0 < most_rows(profile["operator"][0]) <= tokens, step.name
            place = f", row_number() over (order by {step.numbered_by}) as place"
            select = f"select *{place if step.numbered_by else ''} from ({step.select})"
            run(f"create temp {'table' if step.doing else 'view'} {step.name} as {select}")


@pytest.mark.slow
def test_the_same_settings_refresh_a_model_and_others_need_replace(store):
    store.import_texts(["a b"], corpus="Books")
    model = store.train(smoothing="mle")
    store.import_texts(["a c"])
    assert (model.name, model.is_stale, model.prob("b", "a")) == ("Books", True, 1)
    store.train(model="BOOKS", smoothing="mle")
    assert (model.is_stale, model.prob("b", "a")) == (False, 0.5)
    for other in [{"order": 2, "smoothing": "mle"}, {}, {"smoothing": "mle", "where": "true"}]:
        with pytest.raises(lmdb_sql.UsageError, match="`replace=True`"):
            store.train(**other)
    assert store.train(order=2, replace=True).order == model.order == 2
    assert rows(store, "select name from models") == [("Books",)]


@pytest.mark.slow
def test_the_fallback_discounts_are_announced(store, caplog):
    store.import_texts(["a b"])
    store.train(order=2)
    assert "orders 1, 2" in caplog.text
    assert rows(store, "select discounts from models") == [([[0.5, 1, 1.5]] * 2,)]


@pytest.mark.parametrize(
    "bad",
    [
        {"order": 0},
        {"order": 33},
        {"order": 2.5},
        {"smoothing": "laplace"},
        {"k": 1},
        {"smoothing": "add-k", "k": 0},
        {"prune": "1,1"},
        {"prune": "0,2,1"},
        {"prune": "0,x"},
        {"prune": [0, 1], "smoothing": "mle"},
        {"min_count": 0},
        {"vocab_file": "missing.txt"},
        {"model": "a-b"},
        {"corpus": "other"},
        {"memory_limit": "lots"},
        {"where": "false"},
        {"where": "year > 1"},
        {"where": "true; drop view tokens"},
    ],
)
def test_refusals_leave_no_model(store, bad):
    store.import_texts(["a b"])
    with pytest.raises(lmdb_sql.Error):
        store.train(**bad)
    assert rows(store, "select count(*) from models") == [(0,)]


@pytest.mark.parametrize("name", ["lm_main.duckdb", "main.db", "notes.csv", "it's 100%.db"])
@pytest.mark.slow
def test_the_name_of_the_file_does_not_matter(tmp_path, name):
    with lmdb_sql.connect(tmp_path / name) as store:
        store.import_texts(["a b"])
        store.train(smoothing="mle")
    with lmdb_sql.connect(tmp_path / name, read_only=True) as store:
        assert store.model().prob("b", "a") == 1


@pytest.mark.parametrize(
    "options", [{"smoothing": "katz"}, {"smoothing": "add-k"}, {"prune": "0,1"}], ids=str
)
@pytest.mark.slow
def test_slices_change_nothing_in_the_other_plans(monkeypatch, options):
    whole = trained([LINES], **options)
    monkeypatch.setattr(runner, "TOKENS_PER_SLICE", 500)
    assert trained([LINES], **options) == whole


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_count": 2}, {"a": 3, "b": 2, "<unk>": 2}),
        ({"max_vocab": 3}, {"a": 3, "b": 2, "c": 1, "<unk>": 1}),
        ({"vocab_file": "\ufeffB\r\n\r\nnever \r\nb\r\n<s>"}, {"b": 2, "never": 0, "<unk>": 5}),
    ],
)
def test_other_words_become_unknown(store, write, options, expected):
    if "vocab_file" in options:
        options = {"vocab_file": write("words.txt", options["vocab_file"])}
    store.import_texts(["a a a b b d c"])
    store.train(order=1, smoothing="add-k", **options)
    found = dict(
        rows(store, "select word, 10 ** log10_prob from lm_main.ngrams where word <> '<s>'")
    )
    counts = expected | {"</s>": 1}
    assert found == pytest.approx({word: (c + 1) / (8 + len(counts)) for word, c in counts.items()})


@pytest.mark.slow
def test_training_in_little_memory_spills_into_the_given_folder(path, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("spill"), random.Random(1)
    text = (" ".join(f"w{rng.randrange(9999)}" for _ in range(50)) for _ in range(20_000))
    with lmdb_sql.connect(path) as store:
        store.import_texts(text, tokenizer="whitespace")
    spilled, beside = [], set()

    def look(step, done):
        spilled.append(sum(file.stat().st_size for file in folder.glob("*/*")))
        beside.update(path.parent.glob(".*"))

    with lmdb_sql.connect(path, temp_dir=folder) as store:
        store.train(order=5, memory_limit="100MB", threads=1, progress=look)
        assert max(spilled) > 10_000_000
        assert all(check.ok for check in store.check())
    assert (beside, list(folder.iterdir())) == (set(), [])


@pytest.mark.slow
def test_the_share_of_unknown_words_leaves_out_the_markers(store, caplog):
    store.import_texts(["a a a b"])
    with caplog.at_level("INFO", "lmdb_sql"):
        store.train(min_count=2)
    assert "25.0% of the words" in caplog.text


@pytest.mark.slow
def test_katz_sums_to_one_where_a_context_has_seen_every_word(store):
    store.import_texts(["a a b a", "a", "a c"])
    model = store.train(order=2, smoothing="katz", min_count=2)
    # After `a` come a, <unk> twice and </s> twice: nothing is discounted.
    assert [model.prob(word, "a") for word in ("a", "<unk>", "</s>")] == pytest.approx(
        [0.2, 0.4, 0.4]
    )
