"""The options of `train --engine spark`, and the training that they start."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.command import option_under
from lmdb_sql.cli.parameters import StoreArgument
from lmdb_sql.cli.terminal import progress_bar
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import LINE_MODES

if TYPE_CHECKING:
    from lmdb_sql import Model

_REQUIRED = ["master", "input", "work_dir"]
_OPTIONAL = ["external", "tokenizer", "keep_case", "text_column", "input_format", "lines", "conf"]
_OPTIONAL += ["weight_column"]

_option = option_under("On Spark")
options = parameters.stacked(
    _option("--engine", type=click.Choice(["duckdb", "spark"]), default="duckdb"),
    _option("--master", metavar="URL", help="The cluster, such as yarn or local[*]."),
    _option("--input", multiple=True, metavar="PATH...", help="Files and folders."),
    _option("--work-dir", metavar="URI", help="A folder that all machines reach."),
    _option("--external", is_flag=True, help="Leave the model in the work folder."),
    _option("--tokenizer", metavar="NAME", help="As for import."),
    _option("--keep-case", is_flag=True, help="As for import."),
    _option("--text-column", metavar="NAME", help="As for import."),
    _option("--weight-column", metavar="NAME", help="As for import."),
    _option("--input-format", metavar="NAME", help="One of text, jsonl and parquet."),
    _option("--lines", type=click.Choice(LINE_MODES), help="As for import."),
    _option("--conf", multiple=True, metavar="KEY=VALUE", help="One of its settings."),
    parameters.bundled("on_spark", dict, ["engine", *_REQUIRED, *_OPTIONAL]),
)


def is_chosen(on_spark: dict[str, Any]) -> bool:
    if on_spark["engine"] == "spark":
        return True
    if given := [name for name in _REQUIRED + _OPTIONAL if on_spark[name]]:
        raise UsageError(
            f"--{given[0].replace('_', '-')} goes with --engine spark. Without Spark, `import` "
            "reads the text first."
        )
    return False


@contextmanager
def training(
    store: StoreArgument, on_spark: dict[str, Any], settings: dict[str, Any]
) -> Iterator["Model"]:
    if missing := [name for name in _REQUIRED if not on_spark[name]]:
        raise UsageError(f"--engine spark needs --{missing[0].replace('_', '-')}.")
    if settings["corpus"] or settings["where"] or settings["by"]:
        raise UsageError("--engine spark reads --input, and takes no --corpus, --where or --by.")
    if not all("=" in setting for setting in on_spark["conf"]):
        raise UsageError("--conf takes KEY=VALUE, such as spark.executor.memory=8g.")
    from lmdb_sql.spark import train
    from lmdb_sql.spark.cluster import started
    from lmdb_sql.spark.files import absolute, local_path

    given = {name: value for name, value in (on_spark | settings).items() if value is not None}
    del given["engine"]
    master, conf = given.pop("master"), dict(setting.split("=", 1) for setting in given.pop("conf"))
    if given["external"] and (work := local_path(absolute(given["work_dir"]))):
        allowed = (*store.settings["allow_path"], work)
        store = replace(store, settings=store.settings | {"allow_path": allowed})
    with store.write_or_create() as opened:
        with started(master, conf) as spark, progress_bar() as progress:
            model = train(opened, spark, progress=progress, **given)
        yield model
