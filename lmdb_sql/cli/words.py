"""The commands that ask for single words."""

from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.output import Output, shown
from lmdb_sql.cli.parameters import Asked, StoreArgument, store_command
from lmdb_sql.cli.terminal import printable, say
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.results import Completion, NextWord
from lmdb_sql.files.pages import NextWords
from lmdb_sql.files.text_rows import rows_of

_NO_ESTIMATE = (
    "The model has never seen this context, and mle does not back off, so it has no estimate. "
    "A kneser-ney model always has one."
)


@store_command("next", has_limits=False)
@click.argument("context", default="")
@click.option("-k", default=10, metavar="N", help="How many words.")
@click.option("--prefix", default="", show_default=False, help="Only words that begin with this.")
@click.option("--temperature", default=1.0, metavar="T", help="As generate would draw them at T.")
@click.option("--order", type=int, metavar="N", help="Use only the last N - 1 tokens of context.")
@parameters.asked_options
@click.option("--unbounded", is_flag=True, help="Count in the corpus instead, with no model.")
@parameters.corpus_option
@parameters.where_option
@parameters.plot_option
@parameters.output_options
def next_(
    store: StoreArgument,
    context: str,
    k: int,
    prefix: str,
    temperature: float,
    order: int | None,
    model: Asked,
    unbounded: bool,
    plot: str | None,
    output: Output,
    **text: Any,
) -> None:
    """Show the likeliest words after a context.

    CONTEXT is a fragment of a sentence. Begin it with <s> to mean the start of one. A blank
    at its end is left out. With --unbounded, the words are those after its longest suffix that
    occurs in the corpus.

    \b
    Example:
      lmdb-sql next books.duckdb "the white" -k 5
    """
    asks_model = any(model) or temperature != 1 or order is not None
    if asks_model if unbounded else any(text.values()):
        raise UsageError(
            "--corpus and --where go with --unbounded; --model, --order and --temperature go "
            "without it."
        )
    if unbounded:
        with store.read() as opened:
            target = parameters.plot_target(plot, opened.database)
            table = lmdb_sql.jobs.next_unbounded(opened, context, k, prefix=prefix, **text)
        columns, rows = table.column_names, list(rows_of([table]))
        words = NextWords(NextWord(*row[:4]) for row in rows)
    else:
        with store.model(model) as asked:
            target = None if plot is None else asked.backend.guarded(plot)
            words = asked.next_words(
                context, k, prefix=prefix, temperature=temperature, order=order
            )
            if not words and not (prefix and asked.next_words(context, 1, order=order)):
                prefix = ""
                log.warning(_NO_ESTIMATE)
            elif context and output.form == "table":
                used = " ".join(words.context)
                say(f'The model used "{used}".' if used else "The model used none of the context.")
        columns, rows = list(NextWord._fields), list(words)
    if not words and prefix:
        log.warning("No word that can come next begins with %r.", prefix)
    if target:
        from lmdb_sql.files.plots import plot_next_words

        plot_next_words(words, target, context)
    if output.form == "table" and words:
        from lmdb_sql.cli.pictures import draw_next_words

        if unbounded:
            *_, suffix, count = rows[0]
            print(
                f"After {shown(suffix)}, which occurs {counted(count, 'time')}:"
                if suffix
                else f"No suffix of the context occurs. Among all {counted(count, 'token')}:"
            )
        draw_next_words(words)
    else:
        output.rows(columns, rows)


@store_command(has_limits=False)
@click.argument("text")
@click.option("-k", default=5, metavar="N", help="How many answers.")
@click.option("--words", default=1, metavar="N", help="Offer phrases of up to N words.")
@parameters.cache_options
@parameters.asked_options
@parameters.output_options
def complete(store: StoreArgument, text: str, model: Asked, output: Output, **how: Any) -> None:
    """Finish the word being typed, or offer the next.

    TEXT is what has been typed so far. If it ends in a space, the next word is yet to begin.

    \b
    Example:
      lmdb-sql complete books.duckdb "the white wh"
      lmdb-sql complete books.duckdb "the head of " --words 3
    """
    with store.model(model) as asked:
        completions = asked.complete(parameters.text_or_stdin(text), **how)
    if not completions:
        log.warning("No word of the model fits there.")
    output.rows(Completion._fields, completions)


@store_command(has_limits=False)
@click.argument("text")
@click.option("-k", default=5, metavar="N", help="How many answers.")
@parameters.asked_options
@parameters.output_options
def fill(store: StoreArgument, text: str, k: int, model: Asked, output: Output) -> None:
    """Show the likeliest words for a blank.

    A blank is two or more underscores, or [MASK]. Several blanks are filled together.

    \b
    Example:
      lmdb-sql fill books.duckdb "he stood on the ___ of the ship"
    """
    with store.model(model) as asked:
        answers = asked.fill(parameters.text_or_stdin(text), k)
    if not answers:
        log.warning("No word of the model fits there. A kneser-ney model always has one.")
    output.rows(Completion._fields, answers)


@store_command(has_limits=False, has_tokenizer=True)
@click.argument("word")
@click.option("--context", default="", show_default=False, help="The words before it.")
@parameters.asked_options
@parameters.output_options
def prob(store: StoreArgument, word: str, context: str, model: Asked, output: Output) -> None:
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


@store_command(has_limits=False)
@click.argument("prompt", default="")
@click.option("--count", default=1, metavar="N", help="How many texts.")
@click.option("--sentences", default=1, metavar="N", help="How many sentences in each.")
@click.option("--original", is_flag=True, help="Reject sentences that mostly copy the corpus.")
@click.option("--tokens", is_flag=True, help="Print the tokens as the model sees them.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same text.")
@click.option("--temperature", default=1.0, metavar="T", help="Below 1 is safer; 0 is greedy.")
@click.option("--top-k", type=int, metavar="N", help="Draw only from the N likeliest words.")
@click.option("--top-p", default=1.0, metavar="P", help="Draw only from the words that make up P.")
@click.option("--max-words", default=100, metavar="N", help="The most to add to a sentence.")
@parameters.asked_options
@parameters.output_options
def generate(
    store: StoreArgument,
    prompt: str,
    count: int,
    model: Asked,
    output: Output,
    **sampling: Any,
) -> None:
    """Draw random text from a model.

    \b
    Example:
      lmdb-sql generate books.duckdb "The whale" --count 3 --seed 1
    """
    with store.model(model) as asked:
        texts = asked.generate(prompt, count=count, **sampling)
    if output.form == "table":
        print(*(printable(text, keep="\n") for text in texts), sep="\n")
    else:
        output.rows(["text"], [[text] for text in texts])
