"""KenLM's own binary files: scoring them in place, and importing them."""

from functools import partial
from pathlib import Path

from building import Setup
from measuring import Run, agree, medians, ours, process, row

import lmdb_sql


def score_in_place(setup: Setup) -> None:
    arpa, trie = setup.folder / "model.arpa", setup.folder / "trie.binary"
    ours("export-arpa", setup.store, arpa)
    process("build_binary", "-T", setup.folder, "trie", arpa, trie)
    arpa.unlink()
    lines = setup.test.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    score_rows("probing file", setup.kenlm_model, lines)
    score_rows("trie", trie, lines)
    trie.unlink()


def score_rows(name: str, file: Path, lines: list[str]) -> None:
    import kenlm

    model, peer = lmdb_sql.load(file), kenlm.Model(str(file))
    for line, score in zip(lines, model.score_many(lines)["log10_prob"].to_pylist(), strict=True):
        expected = peer.score(line)  # KenLM sums in single precision.
        agree(f"the score of {line!r}", score, expected, 1e-3 - 1e-5 * expected)
    on_all, on_one, theirs = medians(
        [lines] * 9,
        model.score_many,
        partial(model.score_many, threads=1),
        lambda texts: list(map(peer.score, texts)),
    )
    row(f"`score_many`, in KenLM's {name}", on_all, "KenLM", theirs)
    row("The same, on one thread", on_one, "KenLM", theirs)


def import_probing(arpa: Path, binary: Path, store: Path, repeats: int) -> None:
    def import_file(file: Path, _: int) -> Run:
        store.unlink(missing_ok=True)
        return ours("import-arpa", store, file)

    calls = partial(import_file, binary), partial(import_file, arpa)
    recovering, reading = medians(range(repeats), *calls)
    row("`import-arpa` of a probing file", recovering, "Of its ARPA file", reading)
