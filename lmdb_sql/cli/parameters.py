"""Arguments and options that several commands share."""

import functools
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import lmdb_sql
from lmdb_sql.cli.command import Callback, Command, Decorator, SectionOption, option_under
from lmdb_sql.cli.output import FORMATS, Output
from lmdb_sql.core.options import DEFAULT_WAIT, LINE_MODES, PERIODS
from lmdb_sql.files.formats import INPUT_FORMATS

if TYPE_CHECKING:
    from lmdb_sql import Store
    from lmdb_sql.db.connection import Database
    from lmdb_sql.files.writing import Target
    from lmdb_sql.store.model import AnyModel

# The key, in click's context, of the stores that an interrupted command may have changed.
WRITERS = "lmdb_sql.writers"
_NUMBER_LISTS = ("--prune", "--discount_fallback")
_reading_option = option_under("Reading files")


class Asked(NamedTuple):
    """The model that a command asks."""

    model: str | None
    label: str | None = None


@dataclass(frozen=True)
class StoreArgument:
    """The STORE of a command, with the options that say how to open it."""

    path: Path
    settings: dict[str, Any]
    splitting: dict[str, Any]
    """The tokenizer of a model's file that does not name one."""

    def read(self) -> "Store":
        return lmdb_sql.connect(self.path, read_only=True, **self.settings)

    def write(self) -> "Store":
        return _noted(lmdb_sql.connect(self.path, create=False, **self.settings))

    @contextmanager
    def write_or_create(self) -> Iterator["Store"]:
        """A new store appears only if the block succeeds."""
        from lmdb_sql.db.settings import Settings
        from lmdb_sql.store.store import creating

        with creating(self.path, Settings.of(**self.settings)) as store:
            yield _noted(store)

    @contextmanager
    def models(self) -> Iterator["Models"]:
        """Opens STORE for a command that only asks models, so it may also be a model's file."""
        from lmdb_sql.store.opening import Kind, kind_of, refuse_tokenizer

        with self.read() if kind_of(self.path) is Kind.STORE else nullcontext() as store:
            if store is not None:
                refuse_tokenizer(**self.splitting)
            yield Models(self, store)

    @contextmanager
    def model(self, asked: Asked) -> Iterator["AnyModel"]:
        with self.models() as models:
            yield models.find(asked)


@dataclass(frozen=True)
class Models:
    """Finds models in an open store. If STORE is a model's file, a name may be another file."""

    argument: StoreArgument
    store: "Store | None"

    def find(self, asked: Asked) -> "AnyModel":
        from lmdb_sql.core.records import warn_if_stale

        if self.store is not None:
            model = self.store.model(asked.model, label=asked.label)
            warn_if_stale(model.backend.record)
            return model
        path, name = self.argument.path, asked.model
        if name and os.path.isfile(name):
            path, name = Path(name), None
        limits: Any = {key: self.argument.settings.get(key) for key in ("threads", "memory_limit")}
        return lmdb_sql.load(path, name, label=asked.label, **limits, **self.argument.splitting)

    def rival_of(self, model: "AnyModel", against: Asked) -> "AnyModel | None":
        """A label alone is that of another member of the same model."""
        if against == Asked(None):
            return None
        return self.find(Asked(against.model or model.name, against.label))


def _noted(store: "Store") -> "Store":
    click.get_current_context().meta.setdefault(WRITERS, []).append(store)
    return store


class WithLists(Command):
    """Lets some options take several values in a row, as in `lmplz --prune 0 0 1`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        joined: list[str] = []
        for argument in args:
            flag, _, value = (joined[-1] if joined else "").partition("=")
            if argument in (*_NUMBER_LISTS, "--input"):
                joined.append(f"{argument}=")
            elif flag in _NUMBER_LISTS and re.fullmatch(r"[\d., ]+", argument):
                joined[-1] += f" {argument}"
            elif flag == "--input" and not argument.startswith("-"):
                if not value:  # The first path takes the place of the bare flag.
                    joined.pop()
                joined.append(f"--input={argument}")
            else:
                joined.append(argument)
        return super().parse_args(ctx, joined)


def stacked(*decorators: Decorator) -> Decorator:
    """Makes one decorator of several, as if they stood above each other."""
    return lambda command: functools.reduce(lambda c, add: add(c), reversed(decorators), command)


def bundled(name: str, build: Callable[..., Any], keys: list[str]) -> Decorator:
    """Hands a command several of its parameters as one."""

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def run(**parameters: Any) -> None:
            taken = {key: parameters.pop(key) for key in keys}
            command(**{name: build(**taken)}, **parameters)

        return run

    return decorate


def _checked_plot(context: click.Context, option: click.Parameter, file: str | None) -> str | None:
    if file is not None:
        from lmdb_sql.files.plots import check_plot

        check_plot(file)
    return file


def _store_of(
    path: Path, file_tokenizer: str | None = None, file_keep_case: bool = False, **settings: Any
) -> StoreArgument:
    splitting = {"tokenizer": file_tokenizer, "keep_case": file_keep_case}
    return StoreArgument(path.absolute(), settings, splitting)


_store_option = functools.partial(SectionOption, section="Opening the store")
_TOKENIZER_OPTIONS = [
    _store_option(
        ["--tokenizer", "file_tokenizer"],
        metavar="NAME",
        help="Splits the text, if STORE is a file without a tokenizer.  [default: whitespace]",
    ),
    _store_option(
        ["--keep-case", "file_keep_case"],
        is_flag=True,
        help="With the tokenizer words, do not lower-case.",
    ),
]
_LIMIT_OPTIONS = [
    _store_option(
        ["--memory-limit"], metavar="SIZE", help="Such as 2GB.  [default: 40% of memory]"
    ),
    _store_option(["--threads"], type=int, metavar="N", help="[default: one for each core]"),
    _store_option(
        ["--temp-dir"],
        type=click.Path(path_type=Path),
        metavar="FOLDER",
        help="For work that exceeds the memory limit.  [default: beside the store]",
    ),
]
_OPENING_OPTIONS = [
    _store_option(
        ["--allow-path"],
        multiple=True,
        metavar="PATH",
        help="Let queries reach this file or folder, such as that of an external model.",
    ),
    _store_option(
        ["--wait"],
        type=click.FloatRange(min=0),
        default=DEFAULT_WAIT,
        metavar="SECONDS",
        help="Wait this long for a store that is in use.",
    ),
]


def store_command(
    name: str | None = None,
    has_tokenizer: bool = False,
    has_limits: bool = True,
    cls: type[click.Command] = Command,
) -> Callable[[Callback], click.Command]:
    """Makes a command whose first argument is STORE, and whose last options say how to open it.

    The function receives all of those as `store`, a `StoreArgument`.
    """
    path = click.argument("path", metavar="STORE", type=click.Path(path_type=Path, readable=False))
    options = [
        *(_TOKENIZER_OPTIONS if has_tokenizer else []),
        *(_LIMIT_OPTIONS if has_limits else []),
        *_OPENING_OPTIONS,
    ]
    as_store = bundled("store", _store_of, ["path", *(str(option.name) for option in options)])

    def decorate(function: Callback) -> click.Command:
        command = click.command(name, cls)(path(as_store(function)))
        command.params += options
        return command

    return decorate


model_option: Decorator = click.option(
    "--model", metavar="NAME", help="The model, if the store has several."
)
asked_options = stacked(
    model_option,
    click.option("--label", metavar="VALUE", help="One member of a model trained with --by."),
    bundled("model", Asked, ["model", "label"]),
)
against_options = stacked(
    click.option("--against", metavar="MODEL", help="Compare with this model, by log10_ratio."),
    click.option("--against-label", metavar="VALUE", help="The same, for a member."),
    bundled(
        "against",
        lambda against, against_label: Asked(against, against_label),
        ["against", "against_label"],
    ),
)
corpus_option: Decorator = click.option(
    "--corpus", metavar="NAME", help="The corpus, if the store has several."
)
where_option: Decorator = click.option(
    "--where", metavar="SQL", help='Use only the documents that meet this: "year > 1950".'
)

per_option: Decorator = click.option(
    "--per", type=click.Choice(list(PERIODS)), help="Group the times of --by into such periods."
)

plot_option: Decorator = click.option(
    "--plot", metavar="FILE", help="Also draw it, as .png or .svg.", callback=_checked_plot
)

reading_options = stacked(
    _reading_option(
        "--lines",
        type=click.Choice(LINE_MODES),
        default="auto",
        help="Whether the lines of a text file or a cell are hard-wrapped, and are joined.",
    ),
    _reading_option(
        "--encoding", default="utf-8", metavar="NAME", help="The encoding of the files."
    ),
    _reading_option(
        "--input-format",
        type=click.Choice(list(INPUT_FORMATS)),
        metavar="FORMAT",
        help=f"Overrules the files' extensions: {', '.join(INPUT_FORMATS)}.",
    ),
    _reading_option(
        "--text-column",
        metavar="NAME",
        help="The column of a table that has the text, or a path such as messages.content.",
    ),
    _reading_option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    bundled("reading", dict, ["lines", "encoding", "input_format", "text_column", "sheet"]),
)

marker_options = stacked(
    click.option("--bos/--no-bos", default=True, help="Whether the text starts a sentence."),
    click.option("--eos/--no-eos", default=True, help="Whether the text ends a sentence."),
)

cache_options = stacked(
    click.option("--cache", is_flag=True, help="Mix in the n-grams of the document so far."),
    click.option(
        "--cache-weights", metavar="W,W", help="As perplexity --cache --tune prints them."
    ),
)

output_options = stacked(
    click.option("--format", "form", type=click.Choice(FORMATS), default="table"),
    click.option("--raw", is_flag=True, help="In CSV and TSV, do not escape spreadsheet formulas."),
    bundled("output", Output, ["form", "raw"]),
)

corpus_job_options = stacked(corpus_option, where_option, output_options)


def plot_target(
    plot: str | None, database: "Database | None", *inputs: str | Path | None
) -> "Target | None":
    if plot is None:
        return None
    from lmdb_sql.corpus.guard import guarded

    return guarded(plot, database, filter(None, inputs))


def text_or_stdin(argument: str) -> str:
    from lmdb_sql.files.streams import STDIN, text_chunks

    return "".join(text_chunks(STDIN, None)) if argument == STDIN else argument
