"""Questions to the finished models, both warm."""

import heapq
import random
import sys
from importlib.util import find_spec
from typing import Any

import duckdb
from building import Setup
from measuring import agree, medians, ours, process, row

import lmdb_sql
from lmdb_sql import Model, Store

QUESTIONS = 300

Question = tuple[str, str]


def questions(setup: Setup) -> list[Question]:
    """Words of the held-out text, each with a full context from its sentence."""
    dice = random.Random(0)
    lines = [line.split() for line in setup.test.read_text(encoding="utf-8").split("\n")]
    found = []
    for words in dice.choices([words for words in lines if len(words) >= setup.order], k=QUESTIONS):
        end = dice.randrange(setup.order - 1, len(words))
        found.append((words[end], " ".join(words[end - setup.order + 1 : end])))
    return found


def ask(setup: Setup) -> None:
    peer = None
    if find_spec("kenlm") and setup.kenlm_model.exists():
        import kenlm

        peer = kenlm.Model(str(setup.kenlm_model))
    with lmdb_sql.connect(setup.store, read_only=True) as store:
        model = store.model()
        _score(setup, store, model, peer)
        _next_words(questions(setup), store, model, peer)
        _prob(questions(setup), model, peer)
    _start_up(setup)


def _score(setup: Setup, store: Store, model: Model, peer: Any) -> None:
    for what, file, target in [("held-out", setup.test, None), ("the", setup.to_score, 2)]:
        lines = file.read_text(encoding="utf-8").removesuffix("\n").split("\n")
        if peer:
            for line, score in zip(lines, model.score_many(lines)["log10_prob"], strict=True):
                expected = peer.score(line)  # KenLM sums in single precision.
                agree(f"the score of {line!r}", score.as_py(), expected, 1e-3 - 1e-5 * expected)
        many, theirs = medians(
            [lines] * 5, model.score_many, lambda texts: peer and [peer.score(t) for t in texts]
        )
        row(f"`score_many` of {what} lines", many, "KenLM", peer and theirs, target)

    store.sql("create temp table lines as select unnest(?) as line", [lines])
    many, table, scalar = medians(
        [lines] * 5,
        model.score_many,
        lambda _: store.sql("from lm_main.score_table('lines', 'line')"),
        lambda _: store.sql("select lm_main.score(line) from lines"),
    )
    row("`score_table`", table, "`score_many`", many, 1.2)
    row("The macro `score` over a column", scalar, "`score_many`", many, 4)


def _state(peer: Any, context: str) -> Any:
    import kenlm

    state, following = kenlm.State(), kenlm.State()
    peer.NullContextWrite(state)
    for word in context.split():
        peer.BaseScore(state, word, following)
        state, following = following, state
    return state


def _next_words(asked: list[Question], store: Store, model: Model, peer: Any) -> None:
    vocabulary = [*store.sql("select word from vocabulary")["word"].to_pylist(), "</s>"]
    contexts = [context for _, context in asked[:100]]

    def loop(context: str) -> list[float]:
        state, unused, score = _state(peer, context), _state(peer, ""), peer.BaseScore
        return heapq.nlargest(10, [score(state, word, unused) for word in vocabulary])

    for context in contexts[:10] if peer else []:
        for word, expected in zip(model.next_words(context), loop(context), strict=True):
            agree(f"{word.word!r} after {context!r}", word.log10_prob, expected, 1e-4)
    python, macro, theirs = medians(
        contexts,
        model.next_words,
        lambda context: store.sql("from lm_main.next_words(?)", [context]),
        lambda context: peer and loop(context),
    )
    row("`next_words`", python, "KenLM's loop", peer and theirs, 1 / 25)
    row("The macro `next_words`", macro, "KenLM's loop", peer and theirs, 1 / 10)
    [many] = medians([contexts] * 3, model.next_words_many)
    row("`next_words_many`, per context", many / len(contexts), "`next_words`", python)


def _prob(asked: list[Question], model: Model, peer: Any) -> None:
    bare = duckdb.connect()
    # By itself: after a larger statement, this one would run on cold caches and flatter us.
    [select] = medians(range(1000), lambda _: bare.execute("select 1").fetchall())
    [one] = medians(asked, lambda question: model.prob(*question))
    row("One `prob`", one, "`select 1`", select, 30)
    theirs = None
    if peer:
        unused = _state(peer, "")
        states = [(_state(peer, context), word, unused) for word, context in asked]
        [theirs] = medians(states, lambda arguments: peer.BaseScore(*arguments))
    row("One `prob`", one, "KenLM", theirs)
    words, contexts = zip(*asked, strict=True)
    [many] = medians(range(3), lambda _: model.prob_many(words, contexts))
    row("`prob_many`, per word", many / len(asked), "`prob`", one)


def _start_up(setup: Setup) -> None:
    following, usage, bare = medians(
        questions(setup)[:15],
        lambda question: ours("next", setup.store, "--", question[1]),
        lambda _: ours("--help"),
        lambda _: process(sys.executable, "-c", "import duckdb"),
    )
    row("`lmdb-sql next`", following, "`import duckdb`", bare, 5)
    row("`lmdb-sql --help`", usage, "`import duckdb`", bare, 1)
