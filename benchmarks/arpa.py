"""ARPA files in and out, beside the KenLM programs that do the same, and read by KenLM's module."""

from importlib.util import find_spec

from building import Setup, has_kenlm, import_afresh
from kenlm_files import import_probing
from measuring import Run, agree, medians, ours, process, row

import lmdb_sql


def exchange(setup: Setup) -> None:
    store, imported = setup.folder / "other.duckdb", setup.folder / "imported.duckdb"
    exported, theirs = setup.folder / "ours.arpa", setup.folder / "theirs.arpa"
    import_afresh(store, setup.to_score)
    ours("train", store, "--order", setup.order)
    lmplz = ["lmplz", "-o", setup.order, "-S", "1G", "-T", setup.folder, "--text", setup.to_score]

    def import_arpa(_: int) -> Run:
        imported.unlink(missing_ok=True)
        return ours("import-arpa", imported, theirs if has_kenlm() else exported)

    writing, estimating, reading, building = medians(
        range(setup.repeats),
        lambda _: ours("export-arpa", store, exported),
        lambda _: has_kenlm() and process(*lmplz, "--arpa", theirs),
        import_arpa,
        lambda _: has_kenlm() and process("build_binary", theirs, setup.folder / "other.binary"),
    )
    if find_spec("kenlm"):
        import kenlm

        peer = kenlm.Model(str(exported))
        lines = setup.test.read_text(encoding="utf-8").splitlines()
        for file in (store, imported):
            with lmdb_sql.connect(file, read_only=True) as opened:
                scores = opened.model().score_many(lines)["log10_prob"].to_pylist()
            for line, score in zip(lines, scores, strict=True):
                expected = sum(factor for factor, _, _ in peer.full_scores(line))
                agree(f"the score of {line!r}", score, expected, 1e-3)
    row("`import-arpa`", reading, "`build_binary`", building if has_kenlm() else None)
    row("`export-arpa`", writing, "`lmplz`", estimating if has_kenlm() else None)
    if has_kenlm():
        import_probing(theirs, setup.folder / "other.binary", imported, setup.repeats)
