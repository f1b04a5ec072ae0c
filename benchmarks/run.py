"""Runs lmdb-sql and its peers in turn, checks that they agree, and prints medians and ratios.

docs/performance.md has the command and the results. It needs GNU time.
"""

import gzip
import platform
import tempfile
from importlib.util import find_spec
from pathlib import Path

import against_kenlm
import against_nltk
import arpa
import building
import cleaning
import click
import duckdb
import filling
import generating
import grouping
import kenlm_files
import questions
import searching
import serving
import sharing
import sql_interface

from lmdb_sql.core.parallel import usable_cores

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PARTS = [
    "build",
    "ask",
    "sql",
    "kenlm",
    "serve",
    "filter",
    "generate",
    "arpa",
    "search",
    "group",
    "memory",
    "nltk",
    "ten-times",
]


def unpacked(file: Path, folder: Path) -> Path:
    if file.suffix != ".gz":
        return file
    (folder / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    return folder / file.stem


@click.command()
@click.argument("train", type=FILE)
@click.argument("test", type=FILE)
@click.option(
    "--score", "to_score", type=FILE, help="A smaller text, for ARPA, groups, markovify and NLTK."
)
@click.option("--order", default=5)
@click.option("--repeats", default=3, help="Of each build.")
@click.option("--skip", type=click.Choice(PARTS), multiple=True)
def main(
    train: Path, test: Path, to_score: Path | None, order: int, repeats: int, skip: list[str]
) -> None:
    """TRAIN and TEST are tokenised text, a sentence a line."""
    print(
        f"{usable_cores()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"DuckDB {duckdb.__version__}\n\n"
        "| Measure | lmdb-sql | Against | Ratio |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train, test, to_score = (unpacked(file, folder) for file in (train, test, to_score or test))
        setup = building.Setup(train, test, to_score, order, repeats, folder)
        if "build" not in skip:
            once = building.build(setup)
            if "ask" not in skip:
                questions.ask(setup, once)
            if "sql" not in skip:
                sql_interface.time_views_and_macros(setup)
            if "kenlm" not in skip and building.has_kenlm() and find_spec("kenlm"):
                against_kenlm.compare(setup)
                kenlm_files.score_in_place(setup)
                filling.fill(setup)
            if "serve" not in skip:
                serving.serve(setup)
            if "filter" not in skip:
                cleaning.filter_shards(setup)
            if "memory" not in skip:
                building.flat_memory(setup)
                sharing.share_a_model(setup)
            if "ten-times" not in skip:
                building.ten_times(setup, once)
        if "generate" not in skip:
            generating.generate(setup)
        if "arpa" not in skip:
            arpa.exchange(setup)
        if "search" not in skip:
            searching.search(setup)
            cleaning.overlap_of_logs(setup)
        if "group" not in skip:
            grouping.group(setup)
        if "nltk" not in skip:
            against_nltk.compare(to_score)


if __name__ == "__main__":
    main()
