"""From text to a model, as whole processes."""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measuring import Run, agree, ours, process, row, size


@dataclass(frozen=True)
class Setup:
    train: Path
    test: Path
    to_score: Path
    order: int
    repeats: int
    folder: Path

    @property
    def store(self) -> Path:
        return self.folder / "store.duckdb"

    @property
    def model_file(self) -> Path:
        return self.folder / "model.lm"

    @property
    def kenlm_model(self) -> Path:
        return self.folder / "kenlm.binary"


def has_kenlm() -> bool:
    return all(map(shutil.which, ["lmplz", "build_binary", "query"]))


def import_afresh(store: Path, text: Path, tokenizer: str = "whitespace") -> Run:
    store.unlink(missing_ok=True)
    return ours("import", store, text, "--tokenizer", tokenizer)


def build_kenlm(setup: Setup) -> Run:
    folder, text, model = map(shlex.quote, map(str, [setup.folder, setup.train, setup.kenlm_model]))
    pipeline = f"lmplz -o {setup.order} -S 4G -T {folder} <{text} | build_binary /dev/stdin {model}"
    return process("bash", "-o", "pipefail", "-c", pipeline)


def perplexity(store: Path, text: Path) -> float:
    return float(
        json.loads(ours("perplexity", store, text, "--format", "json").output)[0]["perplexity"]
    )


def build(setup: Setup) -> float:
    """Leaves both models for the questions. Returns our median time."""
    kenlm, imports, trainings, limited, default_imports = [], [], [], [], []
    other = setup.folder / "other.duckdb"
    for _ in range(setup.repeats):
        if has_kenlm():
            kenlm.append(build_kenlm(setup))
        default_imports.append(import_afresh(other, setup.train, "words"))
        imports.append(import_afresh(setup.store, setup.train))
        shutil.copy(setup.store, other)
        trainings.append(ours("train", setup.store, "--order", setup.order))
        limited.append(ours("train", other, "--order", setup.order, "--memory-limit", "1GB"))

    compiling = ours("compile", setup.store, setup.model_file)
    found = perplexity(setup.store, setup.test)
    agree("the perplexity at 1GB", perplexity(other, setup.test), found, 0)
    if kenlm:
        query = process("bash", "-c", 'query -v summary "$0" <"$1"', setup.kenlm_model, setup.test)
        expected = float(query.output.split()[3])
        agree("the perplexity", found, expected, 1e-4 * expected)

    def seconds(runs: list[Run]) -> float:
        return median(run.seconds for run in runs)

    def peak(runs: list[Run]) -> float:
        return max(run.peak_bytes for run in runs)

    total = median(a.seconds + b.seconds for a, b in zip(imports, trainings, strict=True))
    row("`import` and `train`", total, "KenLM", seconds(kenlm) if kenlm else None)
    probing = setup.kenlm_model.stat().st_size if kenlm else None
    row("The store, tokens included", setup.store.stat().st_size, "KenLM", probing, size)
    row("`train`, peak memory", peak(trainings), "KenLM", peak(kenlm) if kenlm else None, size)
    row("`train --memory-limit 1GB`", seconds(limited), "no limit", seconds(trainings))
    row("The same, peak memory", peak(limited), "the limit", 1e9, size)
    row("`import` with `words`", seconds(default_imports), "`whitespace`", seconds(imports))
    row("`compile`", compiling.seconds, "`import` and `train`", total)
    return total


def flat_memory(setup: Setup) -> None:
    """Three times the text, with the same vocabulary, should need no more memory."""
    tripled = setup.folder / "tripled.txt"
    tripled.write_bytes(setup.train.read_bytes() * 3)
    once, thrice = (
        import_afresh(setup.folder / "other.duckdb", text) for text in (setup.train, tripled)
    )
    row(
        "`import` of the text three times over, peak memory",
        thrice.peak_bytes,
        "once",
        once.peak_bytes,
        size,
    )
    scored = setup.to_score.read_bytes()
    peaks = []
    for times in (2, 6):
        tripled.write_bytes(scored * times)
        peaks.append(ours("score", setup.store, "--file", tripled, "--format", "csv").peak_bytes)
    row(
        "`score --file` of a text six times over, peak memory",
        peaks[1],
        "twice",
        peaks[0],
        size,
    )


def ten_times(setup: Setup, once: float) -> None:
    text, store = setup.folder / "ten.txt", setup.folder / "other.duckdb"
    original = setup.train.read_bytes()
    with text.open("wb") as file:
        for copy in range(10):
            # Each copy has its own words, so that its n-grams are all new.
            file.write(original.replace(b" ", b"_%d " % copy).replace(b"\n", b"_%d\n" % copy))
    runs = [import_afresh(store, text)]
    runs.append(ours("train", store, "--order", setup.order, "--memory-limit", "6GB"))
    row("Ten times the text", sum(run.seconds for run in runs), "once", once)
    peak = max(run.peak_bytes for run in runs)
    row("The same, peak memory at `--memory-limit 6GB`", peak, "allowed", 8e9, size)
