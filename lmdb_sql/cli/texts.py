"""The commands that answer for each of many texts, which are arguments or the rows of files."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.command import Decorator
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import say
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import counted, log

if TYPE_CHECKING:
    import pyarrow as pa

    from lmdb_sql.store.model import AnyModel
    from lmdb_sql.text.passages import Passages


@dataclass(frozen=True)
class Texts:
    """Either `given` or `files` is empty. With `copy`, the answers are added to a copy of those."""

    given: tuple[str, ...]
    files: tuple[str, ...]
    copy: str | None
    column_prefix: str | None
    reading: dict[str, Any]

    def passages(self, model: "AnyModel") -> Iterable["Passages"]:
        from lmdb_sql.text.passages import ReadOptions
        from lmdb_sql.text.strings import read_strings

        if self.files:
            return model.backend.passages(self.files, ReadOptions.of(self.reading))
        return read_strings(self.given)

    def write_copy(self, job: Callable[..., int], model: "AnyModel", **how: Any) -> None:
        how |= {"column_prefix": self.column_prefix, **self.reading}
        rows = job(model, self.files, self.copy, **how)
        say(f"Wrote {counted(rows, 'row')} to {self.copy}.")


def _text_options(verb: str, added: str) -> Decorator:
    """Gives a command its `Texts`. Each command describes --column-prefix in its own words."""

    def checked(
        given: tuple[str, ...], files: tuple[str, ...], copy: str | None, **others: Any
    ) -> Texts:
        if not files and (given == ("-",) or (not given and not sys.stdin.isatty())):
            given, files = (), ("-",)  # A pipe is read as a file.
        if bool(given) == bool(files):
            raise UsageError(f"Give either texts to {verb.lower()}, or --file.")
        for text in filter(os.path.isfile, given):
            log.warning("The text is the name %r. For that file's content, use --file.", text)
        if (copy and not files) or (others["column_prefix"] and not copy):
            raise UsageError("--output goes with --file, and --column-prefix with both.")
        return Texts(given, files, copy, **others)

    each = f"{verb} each line, joined paragraph or row of this file."
    written = f"Write all its columns here, with the {added}."
    return parameters.stacked(
        click.argument("given", nargs=-1, metavar="[TEXT]..."),
        click.option("--file", "files", multiple=True, metavar="FILE", help=each),
        click.option("--output", "copy", metavar="FILE", help=written),
        parameters.reading_options,
        parameters.bundled(
            "texts", checked, ["given", "files", "copy", "column_prefix", "reading"]
        ),
    )


@store_command(has_tokenizer=True)
@_text_options("Score", "scores")
@click.option("--column-prefix", default="", show_default=False, help="For the score columns.")
@click.option("--buckets", metavar="P,P", help="Label head, middle and tail at these percentiles.")
@parameters.marker_options
@parameters.cache_options
@parameters.asked_options
@parameters.against_options
@parameters.output_options
def score(
    store: StoreArgument,
    texts: Texts,
    buckets: str | None,
    model: Asked,
    against: Asked,
    output: Output,
    **how: Any,
) -> None:
    """Score texts by the chain rule, in log10.

    \b
    Example:
      lmdb-sql score books.duckdb "recognize speech" "wreck a nice beach"
      lmdb-sql score books.duckdb --file reviews.csv --output scored.parquet --buckets 30,60
    """
    with store.models() as opened:
        asked = opened.find(model)
        how["against"] = opened.rival_of(asked, against)
        if texts.copy:
            job = lmdb_sql.jobs.score_file
            texts.write_copy(job, asked, buckets=buckets, raw=output.raw, **how)
            return
        notice_markers(asked, texts.given)
        if buckets is not None:
            output.tables([_in_buckets(asked, texts, buckets, **how)])
        elif texts.files:
            output.tables(asked.score_files(texts.files, **how, **texts.reading))
        else:
            output.tables([asked.score_many(texts.given, **how)])


def _in_buckets(
    model: "AnyModel", texts: Texts, buckets: str, against: "AnyModel | None", **how: Any
) -> "pa.Table":
    from lmdb_sql.jobs.scored_files import in_buckets
    from lmdb_sql.query.score_options import score_options_of

    runs = texts.passages(model)
    return in_buckets(model, runs, buckets, against, score_options_of(model.backend.record, **how))


def notice_markers(model: "AnyModel", texts: Sequence[str]) -> None:
    if any("<s>" in text or "</s>" in text for text in texts) and model.tokenizer != "whitespace":
        log.warning("The markers are added for you. In a text, <s> and </s> are just characters.")


@store_command()
@_text_options("Correct", "corrections")
@click.option("--caution", default=1.0, metavar="C", help="From 0 to 10. More changes fewer words.")
@click.option("--column-prefix", default="", show_default=False, help="For the new columns.")
@parameters.asked_options
@parameters.output_options
def correct(
    store: StoreArgument, texts: Texts, caution: float, model: Asked, output: Output
) -> None:
    """Correct the spelling of texts.

    It mends misspelt words, words that do not fit, missing accents, and words that were joined or
    split. All else stays as it is.

    \b
    Example:
      lmdb-sql correct books.duckdb "Teh whale swam away form the ship."
      lmdb-sql correct books.duckdb --file queries.csv --output corrected.csv
      lmdb-sql correct books.duckdb --file letter.txt --output corrected.txt
    """
    from lmdb_sql.store import corrections

    with store.model(model) as asked:
        if texts.copy:
            texts.write_copy(lmdb_sql.jobs.correct_file, asked, caution=caution, raw=output.raw)
        else:
            tables = corrections.tables(asked.backend, texts.passages(asked), caution)
            output.tables(map(_readable, tables) if output.form == "table" else tables)


def _readable(table: "pa.Table") -> "pa.Table":
    from lmdb_sql.text.arrow import strings

    changes = [
        ", ".join("{old} → {new} ({prob:.0%})".format(**change) for change in row or [])
        for row in table["changes"].to_pylist()
    ]
    return table.set_column(2, "changes", strings(changes))


@store_command()
@_text_options("Classify", "labels")
@click.option("--column-prefix", help="For the new columns.  [default: predicted_, if need be]")
@click.option("--all", is_flag=True, help="A row for every label, likeliest first.")
@click.option("--uniform", is_flag=True, help="Take all labels as equally common.")
@click.option("--explain", is_flag=True, help="Add the words that decided.")
@parameters.model_option
@parameters.output_options
def classify(
    store: StoreArgument, texts: Texts, model: str | None, output: Output, **how: Any
) -> None:
    """Say which label a text is most like.

    The model must have been trained with --by. If a file has that field, the accuracy and the
    confusions are reported.

    \b
    Example:
      lmdb-sql classify reviews.duckdb "a dull, overlong film" --explain
      lmdb-sql classify reviews.duckdb --file new.csv --output labelled.csv
    """
    with store.models() as opened:
        if model is None and opened.store:
            groups = opened.store.sql(
                "select name from main.models where json_exists(options, 'by')"
            )
            model = groups["name"][0].as_py() if len(groups) == 1 else None
        group = opened.find(Asked(model))
        if texts.copy:
            texts.write_copy(lmdb_sql.jobs.classify_file, group, raw=output.raw, **how)
        elif texts.files:
            output.tables(group.classify_files(texts.files, **how, **texts.reading))
        else:
            table = group.classify_many(texts.given, **how)
            output.tables([table])
            if table["label"].null_count:
                log.warning("A text without a word that the model knows gets no label.")
