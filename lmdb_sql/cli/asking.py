"""The commands that ask a model."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.parameters import StoreArgument
from lmdb_sql.errors import UsageError
from lmdb_sql.reporting import log
from lmdb_sql.results import Factor, NextWord, Perplexity

if TYPE_CHECKING:
    from lmdb_sql import Model

_NO_ESTIMATE = (
    "The model has never seen this context, and mle does not back off, so it has no estimate. "
    "A kneser-ney model always has one."
)


@click.command("next")
@parameters.store_argument
@click.argument("context", default="")
@click.option("-k", default=10, metavar="N", help="How many words.")
@click.option("--prefix", default="", show_default=False, help="Only words that begin with this.")
@parameters.model_option
@parameters.output_options
@parameters.wait_option
def next_(
    store: StoreArgument, context: str, k: int, prefix: str, model: str | None, output: Output
) -> None:
    """Show the likeliest words after a context.

    CONTEXT is a fragment of a sentence. Begin it with <s> to mean the start of one.

    \b
    Example:
      lmdb-sql next books.duckdb "the white" -k 5
    """
    with store.model(model) as asked:
        words = asked.next_words(context, k, prefix=prefix)
        has_rest = asked.smoothing != "stupid-backoff"
        if not words and prefix and asked.next_words(context, 1):
            log.warning("No word that can come next begins with %r.", prefix)
        elif not words:
            log.warning(_NO_ESTIMATE)
    if output.form == "table" and words:
        from lmdb_sql.cli.pictures import draw_next_words

        draw_next_words(words, has_rest)
    else:
        output.rows(NextWord._fields, words)


@click.command()
@parameters.store_argument
@click.argument("word")
@click.option("--context", default="", show_default=False, help="The words before it.")
@parameters.model_option
@parameters.output_options
@parameters.wait_option
def prob(store: StoreArgument, word: str, context: str, model: str | None, output: Output) -> None:
    """Show the probability of a word after a context.

    \b
    Example:
      lmdb-sql prob books.duckdb whale --context "the white"
    """
    with store.model(model) as asked:
        [answer] = asked.prob_many([word], context)
    if answer.prob is None:
        log.warning(_NO_ESTIMATE)
    elif answer.is_oov:
        log.info("%r is outside the model's vocabulary, so this is the answer for <unk>.", word)
    columns = ["word", "prob", "log10_prob", "matched_order", "is_oov"]
    output.rows(columns, [[getattr(answer, column) for column in columns]])


@click.command()
@parameters.store_argument
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option(
    "--file",
    "files",
    multiple=True,
    metavar="FILE",
    help="Score each line, joined paragraph or row of this file.",
)
@parameters.marker_options
@parameters.model_option
@parameters.reading_options
@parameters.output_options
@parameters.resource_options
def score(
    store: StoreArgument,
    texts: tuple[str, ...],
    files: tuple[str, ...],
    model: str | None,
    reading: dict[str, Any],
    output: Output,
    **markers: Any,
) -> None:
    """Score texts by the chain rule, in log10.

    \b
    Example:
      lmdb-sql score books.duckdb "recognize speech" "wreck a nice beach"
      lmdb-sql score books.duckdb --file reviews.csv --format csv
    """
    if not files and (texts == ("-",) or (not texts and not sys.stdin.isatty())):
        texts, files = (), ("-",)
    if bool(texts) == bool(files):
        raise UsageError("Give either texts to score, or --file.")
    for text in filter(os.path.isfile, texts):
        log.warning("Scoring the name %r. For that file's content, use --file.", text)
    with store.model(model) as asked:
        if files:
            output.tables(asked.score_files(files, **markers, **reading))
        else:
            _notice_markers(asked, texts)
            output.tables([asked.score_many(texts, **markers)])


def _notice_markers(model: "Model", texts: Sequence[str]) -> None:
    if any("<s>" in text or "</s>" in text for text in texts) and model.tokenizer != "whitespace":
        log.warning("The markers are added for you. In a text, <s> and </s> are just characters.")


@click.command()
@parameters.store_argument
@click.argument("text")
@parameters.marker_options
@parameters.model_option
@parameters.output_options
@parameters.wait_option
def explain(
    store: StoreArgument, text: str, model: str | None, output: Output, **markers: Any
) -> None:
    """Show the chain rule for a text, factor by factor.

    Each factor has the context that it really used: the longest that the model has seen before
    that word.

    \b
    Example:
      lmdb-sql explain books.duckdb "we sat on the bank of the river"
    """
    with store.model(model) as asked:
        _notice_markers(asked, [text])
        factors, order = asked.explain(parameters.text_or_stdin(text), **markers), asked.order
    if any(factor.prob is None for factor in factors):
        log.warning("A factor without a probability has an unseen context: mle does not back off.")
    if output.form == "table":
        from lmdb_sql.cli.pictures import draw_chain_rule

        draw_chain_rule(factors, order, markers["bos"])
    else:
        output.rows(Factor._fields, factors)


@click.command()
@parameters.store_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@parameters.model_option
@parameters.reading_options
@parameters.output_options
@parameters.resource_options
def perplexity(
    store: StoreArgument,
    files: tuple[str, ...],
    model: str | None,
    reading: dict[str, Any],
    output: Output,
) -> None:
    """Measure how well a model predicts held-out text.

    The files are read as `import` reads them. Lower is better.

    \b
    Example:
      lmdb-sql perplexity books.duckdb held_out.txt
    """
    with store.model(model) as asked:
        result = asked.perplexity_of_files(files, **reading)
    if result.log10_prob == float("-inf"):
        log.warning("The model gives a token no probability at all. kneser-ney never does.")
    output.rows(Perplexity._fields, [result])


@click.command()
@parameters.store_argument
@click.argument("prompt", default="")
@click.option("--count", default=1, metavar="N", help="How many sentences.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same sentences.")
@click.option("--temperature", default=1.0, metavar="T", help="Below 1 is safer; 0 is greedy.")
@click.option("--top-k", type=int, metavar="N", help="Draw only from the N likeliest words.")
@click.option("--top-p", default=1.0, metavar="P", help="Draw only from the words that make up P.")
@click.option("--max-words", default=100, metavar="N", help="The most words to add to the prompt.")
@parameters.model_option
@parameters.output_options
@parameters.wait_option
def generate(
    store: StoreArgument,
    prompt: str,
    count: int,
    model: str | None,
    output: Output,
    **sampling: Any,
) -> None:
    """Draw random sentences from a model.

    \b
    Example:
      lmdb-sql generate books.duckdb "the whale" --count 3 --seed 1
    """
    with store.model(model) as asked:
        texts = asked.generate(prompt, count=count, **sampling)
    output.rows(["text"], [[text] for text in texts])
