"""Sentences from a trigram model, beside markovify's chain of two words."""

from collections.abc import Callable
from importlib.util import find_spec
from time import perf_counter

from building import Setup, import_afresh
from measuring import ours, row

import lmdb_sql


def _per_word(sentence: Callable[[int], str], count: int) -> float:
    started = perf_counter()
    words = sum(len(sentence(seed).split()) + 1 for seed in range(count))
    return (perf_counter() - started) / words


def generate(setup: Setup) -> None:
    file, theirs = setup.folder / "other.duckdb", None
    import_afresh(file, setup.to_score)
    ours("train", file, "--order", 3)
    if find_spec("markovify"):
        import markovify

        lines = setup.to_score.read_text(encoding="utf-8").splitlines()
        chain = markovify.Chain([line.split() for line in lines], state_size=2).compile()
        theirs = _per_word(lambda _: " ".join(chain.walk()), 2000)
    with lmdb_sql.connect(file, read_only=True) as store:
        # A new Model for each sentence, so that nothing is in memory yet.
        stored = _per_word(lambda seed: store.model().generate(seed=seed), 30)
        loaded = store.model().load()
    loaded.generate(seed=0)  # As for markovify, preparing the model is not timed.
    row("`generate`, for each word", stored, "markovify", theirs)
    row(
        "The same, loaded",
        _per_word(lambda seed: loaded.generate(seed=seed), 2000),
        "markovify",
        theirs,
    )
    nucleus = _per_word(lambda seed: loaded.generate(seed=seed, top_p=0.9), 200)
    row("The same, with `top_p=0.9`", nucleus, "markovify", theirs)
