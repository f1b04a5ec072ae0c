"""`filter` beside a script around KenLM, and how it and `overlap` grow with their input."""

import gzip
import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from random import Random

from building import Setup, has_kenlm
from measuring import Run, agree, medians, ours, process, row, size

_SHARDS, _LINES_IN_A_ROW, _LIMIT = 20, 20, 250
_LOG_LINES = 4000


def filter_shards(setup: Setup) -> None:
    """Each shard is the held-out text, dealt into rows anew."""
    lines = setup.test.read_text(encoding="utf-8").splitlines()
    folder, few = setup.folder / "shards", setup.folder / "few"
    for shard in range(_SHARDS):
        starts = range(shard, len(lines), _LINES_IN_A_ROW)
        rows = ({"id": at, "text": "\n".join(lines[at : at + _LINES_IN_A_ROW])} for at in starts)
        text = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in rows)
        for place in [folder, few] if shard < _SHARDS // 10 else [folder]:
            place.mkdir(exist_ok=True)
            (place / f"{shard}.jsonl.gz").write_bytes(gzip.compress(text.encode(), 6))

    def afresh(name: str) -> Path:
        shutil.rmtree(setup.folder / name, ignore_errors=True)
        return setup.folder / name

    def run(inputs: Path, *rule: object) -> Run:
        return ours(
            "filter", setup.model_file, inputs, "--output", afresh("ours"), "--threads", 2, *rule
        )

    def kept(name: str) -> int:
        shards = (setup.folder / name).glob("*.gz")
        return sum(gzip.decompress(shard.read_bytes()).count(b"\n") for shard in shards)

    calls = [lambda _: run(folder, "--max-perplexity", _LIMIT)]
    if has_kenlm() and find_spec("kenlm"):
        script = sys.executable, Path(__file__).with_name("kenlm_filter.py"), setup.kenlm_model
        calls.append(lambda _: process(*script, folder, afresh("theirs"), _LIMIT))
    seconds, *theirs = medians(range(setup.repeats), *calls)
    if theirs:
        agree("the number of rows kept", kept("ours"), kept("theirs"), 0)
    row(
        f"`filter` of {_SHARDS} shards", seconds, "a script on KenLM", theirs[0] if theirs else None
    )
    many, some = (run(inputs, "--keep", 80) for inputs in (folder, few))
    row("The same with `--keep`", many.seconds, "a fixed limit", seconds)
    row("The same, peak memory", many.peak_bytes, "a tenth of the shards", some.peak_bytes, size)


def overlap_of_logs(setup: Setup) -> None:
    rng = Random(0)

    def log(name: str, lines: int) -> Path:
        template = (
            "2024-03-{} {}:{} INFO worker {} finished handling the request from the client and "
            "closed the connection after {} ms with status ok for user {}\n"
        )
        limits = 28, 24, 60, 50, 1000, lines
        text = "".join(template.format(*map(rng.randrange, limits)) for _ in range(lines))
        (setup.folder / name).write_text(text)
        return setup.folder / name

    def run(lines: int) -> Run:
        store = setup.folder / f"log_{lines}.duckdb"
        ours("import", store, log("corpus.log", lines))
        return ours("overlap", store, log("items.log", lines), "--format", "csv")

    once, tenfold = run(_LOG_LINES), run(10 * _LOG_LINES)
    row(f"`overlap` of {10 * _LOG_LINES:,} log lines", tenfold.seconds, "a tenth", once.seconds)
    row("The same, peak memory", tenfold.peak_bytes, "a tenth", once.peak_bytes, size)
