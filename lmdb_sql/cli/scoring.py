"""The commands that explain a score, and that measure a model on held-out text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import Asked, Models, StoreArgument, store_command
from lmdb_sql.cli.terminal import say
from lmdb_sql.cli.texts import notice_markers
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import log
from lmdb_sql.core.results import Factor, Perplexity

if TYPE_CHECKING:
    from lmdb_sql.store.model import AnyModel


@store_command(has_tokenizer=True)
@click.argument("text", required=False)
@click.option("--html", metavar="FILE", help="Also write a page with the text shaded by surprisal.")
@click.option("--file", "files", multiple=True, metavar="FILE", help="Explain all texts of a file.")
@click.option("--output", "file", metavar="FILE", help="Write the rows of --file here.")
@parameters.marker_options
@parameters.cache_options
@parameters.asked_options
@parameters.reading_options
@parameters.output_options
def explain(
    store: StoreArgument,
    text: str | None,
    html: str | None,
    files: tuple[str, ...],
    file: str | None,
    model: Asked,
    reading: dict[str, Any],
    output: Output,
    **how: Any,
) -> None:
    """Show the chain rule for a text, factor by factor.

    Each factor has the context that it really used: the longest that the model has seen before
    that word.

    \b
    Example:
      lmdb-sql explain books.duckdb "we sat on the bank of the river"
    """
    if (text is None) != bool(files) or (html and files) or (file and not files):
        raise UsageError(
            "Give either a text, perhaps with --html, or --file, perhaps with --output."
        )
    with store.model(model) as asked:
        if text is None:
            if file:
                lmdb_sql.jobs.explain_file(asked, files, file, raw=output.raw, **how, **reading)
                say(f"Wrote {file}.")
            else:
                output.tables(lmdb_sql.jobs.explain_files(asked, files, **how, **reading))
            return
        if html and text == "-":
            asked.backend.guarded(html, text)
        text = parameters.text_or_stdin(text)
        notice_markers(asked, [text])
        if html:
            lmdb_sql.jobs.explain_html(asked, text, html, **how)
        factors, order = asked.explain(text, **how), asked.order
    if any(factor.prob is None for factor in factors):
        log.warning("A factor without a probability has an unseen context: mle does not back off.")
    if output.form == "table":
        from lmdb_sql.cli.pictures import draw_chain_rule

        draw_chain_rule(factors, order, how["bos"])
    else:
        output.rows(Factor._fields, factors)


@store_command(has_tokenizer=True)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@parameters.cache_options
@click.option("--tune", metavar="FILE", help="First fit the weights of --cache to this other text.")
@click.option(
    "--model", "models", multiple=True, metavar="NAME", help="Repeat it to compare models."
)
@click.option("--label", "labels", multiple=True, metavar="VALUE", help="The same, for members.")
@parameters.reading_options
@parameters.output_options
def perplexity(
    store: StoreArgument,
    files: tuple[str, ...],
    tune: str | None,
    models: tuple[str, ...],
    labels: tuple[str, ...],
    reading: dict[str, Any],
    output: Output,
    **how: Any,
) -> None:
    """Measure how well a model predicts held-out text.

    The files are read as `import` reads them. Lower is better. Compare models by
    perplexity_common, which is over the tokens that all of them know.

    \b
    Example:
      lmdb-sql perplexity books.duckdb held_out.txt
      lmdb-sql perplexity books.duckdb held_out.txt --model short --model long
    """
    if tune and (how["cache_weights"] or not how["cache"]):
        raise UsageError("--tune goes with --cache, and in place of --cache-weights.")
    with store.models() as opened:
        asked, *others = _models_in(opened, models, labels)
        if others and tune:
            raise UsageError("--tune fits the cache of one model. Give only one.")
        if others:
            output.tables([lmdb_sql.jobs.compare([asked, *others], files, **how, **reading)])
            return
        if tune:
            weights = (f"{weight:.4g}" for weight in asked.tune_cache(tune, **reading))
            how["cache_weights"] = ",".join(weights)
            say(f"Tuned: --cache-weights {how['cache_weights']}")
        result = asked.perplexity_of_files(files, **how, **reading)
    if result.log10_prob == float("-inf"):
        log.warning("The model gives a token no probability at all. kneser-ney never does.")
    output.rows(Perplexity._fields, [result])


def _models_in(
    opened: Models, names: Sequence[str | None], labels: Sequence[str]
) -> list["AnyModel"]:
    """Finds the named models, and puts the labelled members of each group in its place."""
    models = [opened.find(Asked(name)) for name in names or [None]]
    has_groups, found = any(model.labels for model in models), list["AnyModel"]()
    for model in models:
        takes_labels = labels and (model.labels or not has_groups)
        found += map(model.member, labels) if takes_labels else [model]
    return found
