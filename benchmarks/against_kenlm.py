"""What people do with KenLM, done with a model file."""

import sys
from types import ModuleType
from typing import Any

from building import Setup, import_afresh
from measuring import agree, medians, ours, process, row, size

import lmdb_sql

_FIRST_SCORE = "import sys, lmdb_sql; lmdb_sql.load(sys.argv[1]).score('the white whale')"


def compare(setup: Setup) -> None:
    import kenlm

    lines = setup.test.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    peer = kenlm.Model(str(setup.kenlm_model))
    _sentences(setup, lines, peer)
    _base_score(setup, lines, kenlm, peer)
    _under_words(setup, lines, peer)
    _processes(setup)
    _sizes(setup)


def _sentences(setup: Setup, lines: list[str], peer: Any) -> None:
    mapped, loaded = lmdb_sql.load(setup.model_file), lmdb_sql.load(setup.store)
    stand_in = lmdb_sql.kenlm.Model(setup.model_file)
    scores = mapped.score_many(lines)["log10_prob"].to_pylist()
    for line, score in zip(lines, scores, strict=True):
        expected = peer.score(line)  # KenLM sums in single precision.
        agree(f"the score of {line!r}", score, expected, 1e-3 - 1e-5 * expected)
    calls = {
        "`score_many`, loaded": loaded.score_many,
        "The same, on one thread": lambda texts: loaded.score_many(texts, threads=1),
        "`score_many`, from a model file": mapped.score_many,
        "The same, from the file on one thread": lambda texts: mapped.score_many(texts, threads=1),
        "A loop over `lmdb_sql.kenlm`'s `score`": lambda texts: list(map(stand_in.score, texts)),
        "A loop over `LoadedModel.score`": lambda texts: list(map(mapped.score, texts)),
    }
    *mine, theirs = medians(
        [lines] * 9, *calls.values(), lambda texts: list(map(peer.score, texts))
    )
    for measure, seconds in zip(calls, mine, strict=True):
        row(measure, seconds, "KenLM", theirs)


def _under_words(setup: Setup, lines: list[str], peer: Any) -> None:
    """The default tokenizer finds the sentences and words itself, which KenLM is spared."""
    import_afresh(store := setup.folder / "other.duckdb", setup.train, "words")
    ours("train", store, "--order", setup.order)
    model = lmdb_sql.load(store)
    mine, theirs = medians([lines] * 9, model.score_many, lambda texts: [*map(peer.score, texts)])
    row("`score_many`, loaded, under `words`", mine, "KenLM", theirs)


def _base_score(setup: Setup, lines: list[str], kenlm: ModuleType, peer: Any) -> None:
    sentences = [line.split() for line in lines]

    def decode(model: Any, state_type: Any, part: list[list[str]]) -> None:
        state, following, score = state_type(), state_type(), model.BaseScore
        for words in part:
            model.BeginSentenceWrite(state)
            for word in words:
                score(state, word, following)
                state, following = following, state

    parts = [sentences[at::9] for at in range(9)]  # Each is new to both.
    stand_in = lmdb_sql.kenlm.Model(setup.model_file)
    mine, theirs = medians(
        parts,
        lambda part: decode(stand_in, lmdb_sql.kenlm.State, part),
        lambda part: decode(peer, kenlm.State, part),
    )
    words = sum(map(len, sentences)) / len(parts)
    row("`BaseScore` of `lmdb_sql.kenlm`", mine / words, "KenLM", theirs / words)


def _processes(setup: Setup) -> None:
    first, imports = medians(
        range(7),
        lambda _: process(sys.executable, "-c", _FIRST_SCORE, setup.model_file),
        lambda _: process(sys.executable, "-c", "import duckdb, numpy, pyarrow"),
    )
    row("A new process, to its first score", first, "`import duckdb, numpy, pyarrow`", imports)
    mine, theirs = medians(
        [setup.train] * 3,
        lambda text: ours("perplexity", setup.model_file, text),
        lambda text: process("bash", "-c", 'query -v summary "$0" <"$1"', setup.kenlm_model, text),
    )
    row("`perplexity FILE` of the training text", mine, "KenLM's `query`", theirs)


def _sizes(setup: Setup) -> None:
    arpa, built = setup.folder / "model.arpa", setup.folder / "built.binary"
    ours("export-arpa", setup.store, arpa)
    peers: dict[str, int] = {"probing": setup.kenlm_model.stat().st_size}
    for name, flags in {"trie": [], "quantised trie": ["-q", 8, "-b", 8, "-a", 22]}.items():
        process("build_binary", *flags, "-T", setup.folder, "trie", arpa, built)
        peers[name] = built.stat().st_size
    for name, theirs in peers.items():
        row("The model file", setup.model_file.stat().st_size, f"KenLM's {name}", theirs, size)
    for file in (arpa, built):
        file.unlink()
