"""Questions to the finished models, both warm."""

import heapq
import random
import sys
from importlib.util import find_spec
from statistics import median
from typing import Any

import duckdb
from building import Setup
from measuring import agree, medians, ours, process, row, size

import lmdb_sql
from lmdb_sql import LoadedModel, Model, Store

_KEPT_BYTES = (
    "size = lambda: psutil.Process().memory_info().rss; before = size();"
    " model = lmdb_sql.load(sys.argv[1]); print(size() - before)"
)

Question = tuple[str, str]


def questions(setup: Setup, count: int = 300) -> list[Question]:
    """Words of the held-out text, each with a full context from its sentence."""
    rng = random.Random(0)
    lines = [line.split() for line in setup.test.read_text(encoding="utf-8").split("\n")]
    found = []
    for words in rng.choices([words for words in lines if len(words) >= setup.order], k=count):
        end = rng.randrange(setup.order - 1, len(words))
        found.append((words[end], " ".join(words[end - setup.order + 1 : end])))
    return found


def keystrokes(setup: Setup, lines: int) -> list[str]:
    """Held-out lines as they stand after each character."""
    chosen = random.Random(0).choices(setup.test.read_text(encoding="utf-8").split("\n"), k=lines)
    return [line[:end] for line in chosen for end in range(len(line))]


def ask(setup: Setup, building_seconds: float) -> None:
    peer = None
    if find_spec("kenlm") and setup.kenlm_model.exists():
        import kenlm

        peer = kenlm.Model(str(setup.kenlm_model))
    _load(setup, building_seconds)
    with lmdb_sql.connect(setup.store, read_only=True) as store:
        loaded = store.model().load()
        _score(setup, store, loaded, peer)
        _next_words(setup, store, loaded, peer)
        _prob(setup, store.model(), loaded, peer)
    del loaded
    _start_up(setup)


def _load(setup: Setup, building_seconds: float) -> None:
    imports = "import sys, lmdb_sql.store.store, lmdb_sql.query.compiled, pandas"
    idle = process(sys.executable, "-c", imports)
    loads = [
        process(sys.executable, "-c", f"{imports}; lmdb_sql.load(sys.argv[1])", setup.store)
        for _ in range(3)
    ]
    row(
        "`load`",
        median(run.seconds for run in loads) - idle.seconds,
        "`import` and `train`",
        building_seconds,
    )
    probing = setup.kenlm_model.stat().st_size if setup.kenlm_model.exists() else None
    kept = process(sys.executable, "-c", f"{imports}, psutil; {_KEPT_BYTES}", setup.store)
    row("The same, memory kept", int(kept.output), "KenLM", probing, size)
    row("The same, at its peak", loads[0].peak_bytes - idle.peak_bytes, "KenLM", probing, size)


def _score(setup: Setup, store: Store, loaded: LoadedModel, peer: Any) -> None:
    lines = setup.test.read_text(encoding="utf-8").removesuffix("\n").split("\n")

    def score_many(texts: list[str]) -> Any:
        return store.model().score_many(texts)  # A model that is asked again would load itself.

    both = (score_many(lines)["log10_prob"], loaded.score_many(lines)["log10_prob"])
    for line, score, other in zip(lines, *both, strict=True):
        agree(f"the loaded score of {line!r}", other.as_py(), score.as_py(), 0)
    store.sql("create temp table lines as select unnest(?) as line", [lines])
    many, theirs, table, scalar = medians(
        [lines] * 5,
        score_many,
        lambda texts: peer and [peer.score(text) for text in texts],
        lambda _: store.sql("from lm_main.score_table('lines', 'line')"),
        lambda _: store.sql("select lm_main.score(line) from lines"),
    )
    row("`score_many`, from a store", many, "KenLM", peer and theirs)
    row("`score_table`", table, "`score_many`", many)
    row("The macro `score` over a column", scalar, "`score_many`", many)


def _state(peer: Any, context: str) -> Any:
    import kenlm

    state, following = kenlm.State(), kenlm.State()
    peer.NullContextWrite(state)
    for word in context.split():
        peer.BaseScore(state, word, following)
        state, following = following, state
    return state


def _next_words(setup: Setup, store: Store, loaded: LoadedModel, peer: Any) -> None:
    model, asked = store.model(), questions(setup)
    vocabulary = [*store.sql("select word from vocabulary")["word"].to_pylist(), "</s>"]
    contexts = [context for _, context in asked[:100]]

    def loop(context: str) -> list[float]:
        state, unused, score = _state(peer, context), _state(peer, ""), peer.BaseScore
        return heapq.nlargest(10, [score(state, word, unused) for word in vocabulary])

    for context in contexts[:10] if peer else []:
        for word, expected in zip(loaded.next_words(context), loop(context), strict=True):
            agree(f"{word.word!r} after {context!r}", word.log10_prob, expected, 1e-4)
    python, macro, theirs = medians(
        contexts,
        model.next_words,
        lambda context: store.sql("from lm_main.next_words(?)", [context]),
        lambda context: peer and loop(context),
    )
    row("`next_words`", python, "KenLM's loop", peer and theirs)
    [in_memory] = medians([context for _, context in asked[100:]], loaded.next_words)
    row("The same, loaded", in_memory, "KenLM's loop", peer and theirs)
    row("The macro `next_words`", macro, "KenLM's loop", peer and theirs)
    many = [context for _, context in questions(setup, 10_000)]
    [together] = medians([many], store.model().next_words_many)
    row("`next_words_many` of 10,000, for each", together / len(many), "`next_words`", python)


def _prob(setup: Setup, model: Model, loaded: LoadedModel, peer: Any) -> None:
    asked, bare = questions(setup), duckdb.connect()
    # By itself: after a larger statement, this one would run on cold caches and flatter us.
    [select] = medians(range(1000), lambda _: bare.execute("select 1").fetchall())
    [one] = medians(asked, lambda question: model.prob(*question))
    [in_memory] = medians(asked, lambda question: loaded.prob(*question))
    row("One `prob`", one, "`select 1`", select)
    row("The same, loaded", in_memory, "`select 1`", select)
    typed = keystrokes(setup, 50)
    for text in ("", "whael"):  # The first use of each kind prepares its tables.
        loaded.complete(text)
    [completing] = medians([typed], lambda texts: list(map(loaded.complete, texts)))
    row("`complete`, loaded, a mean over keystrokes", completing / len(typed), "`select 1`", select)
    theirs = None
    if peer:
        unused = _state(peer, "")
        states = [(_state(peer, context), word, unused) for word, context in asked]
        [theirs] = medians(states, lambda arguments: peer.BaseScore(*arguments))
    row("One `prob`, loaded", in_memory, "KenLM", theirs)


def _start_up(setup: Setup) -> None:
    following, usage, bare = medians(
        questions(setup)[:15],
        lambda question: ours("next", setup.store, "--", question[1]),
        lambda _: ours("--help"),
        lambda _: process(sys.executable, "-c", "import duckdb"),
    )
    row("`lmdb-sql next`", following, "`import duckdb`", bare)
    row("`lmdb-sql --help`", usage, "`import duckdb`", bare)
