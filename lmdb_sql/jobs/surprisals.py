"""The surprisal of every token: of a data set as rows, or of a text as a page."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import pyarrow as pa

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import Paths, StrPath, check_text
from lmdb_sql.core.weights import Weights
from lmdb_sql.files.pages import page
from lmdb_sql.files.reading import names_in
from lmdb_sql.files.table_writers import output_format, write_tables
from lmdb_sql.files.writing import whole_file
from lmdb_sql.query import scoring
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.score_options import ScoreOptions, score_options_of
from lmdb_sql.query.single_words import next_words
from lmdb_sql.store.document_cache import DocumentCache, explained
from lmdb_sql.store.model import AnyModel
from lmdb_sql.text.batches import batches
from lmdb_sql.text.codecs import Codec
from lmdb_sql.text.passages import Reading, ReadOptions

MOST_TOKENS_ON_A_PAGE = 5000
_ALTERNATIVES = 5


def explain_files(
    model: AnyModel,
    paths: Paths,
    *,
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
    **reading: Unpack[Reading],
) -> Iterator[pa.Table]:
    """Yields tables with a row for each token of some files.

    The first column, `item`, numbers the line, paragraph or row. Those of `explain` follow.

    Args:
        model: A model, in a store or loaded.
        paths: A file or a folder, or a list of them. "-" is standard input.
        bos: Whether the text begins a sentence, so that its first word follows `<s>`.
        eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        cache: Whether to mix the model with the n-grams of the document so far.
        cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    done, record = 0, model.backend.record
    runs = model.backend.passages(paths, ReadOptions.of(reading))
    weights = score_options_of(record, bos, eos, cache, cache_weights).cache_weights
    memory = DocumentCache(weights) if weights else None
    for texts in batches(memory.watching(runs) if memory else runs, record.tokenizer, record.order):
        rows = model.backend.ask(scoring.explained_table, texts, bos, eos)
        rows = rows.set_column(0, "item", pa.array(rows["item"].to_numpy() + done + 1))
        yield memory.mixed(rows, len(texts), done + 1) if memory else rows
        done += len(texts)


def explain_file(
    model: AnyModel,
    file: Paths,
    output: StrPath,
    *,
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
    raw: bool = False,
    **reading: Unpack[Reading],
) -> None:
    """Writes the rows of `explain_files` to a file.

    Args:
        model: A model, in a store or loaded.
        file: The file to explain.
        output: The file to write. Its extension chooses the format.
        bos: Whether the text begins a sentence, so that its first word follows `<s>`.
        eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        cache: Whether to mix the model with the n-grams of the document so far.
        cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
        raw: Whether to leave unescaped the cells of CSV that a spreadsheet would take for formulas.
        **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
            `sheet`.
    """
    file = names_in(file)
    output_format(output)
    target = model.backend.guarded(output, file)
    rows = explain_files(
        model, file, bos=bos, eos=eos, cache=cache, cache_weights=cache_weights, **reading
    )
    write_tables(target, rows, raw)


def explain_html(
    model: AnyModel,
    text: str,
    file: StrPath,
    *,
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
) -> None:
    """Writes one self-contained page, with the text shaded by surprisal.

    Args:
        model: A model, in a store or loaded.
        text: The text, which may have several sentences.
        file: The HTML file to write.
        bos: Whether the text begins a sentence, so that its first word follows `<s>`.
        eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        cache: Whether to mix the model with the n-grams of the document so far.
        cache_weights: The 13 weights of that mixture, as `tune_cache` gives them.
    """
    target = model.backend.guarded(file)
    how = score_options_of(model.backend.record, bos, eos, cache, cache_weights)
    html = model.backend.ask(partial(_page, text=check_text("The text", text), how=how))
    with whole_file(target) as sink:
        sink.write(html.encode())


def _page(predictor: Predictor, text: str, how: ScoreOptions) -> str:
    too_long = UsageError(
        f"A page holds at most {MOST_TOKENS_ON_A_PAGE:,} tokens. Give a part of the text, or get "
        "rows with `jobs.explain_files()`."
    )
    if len(text) > 100 * MOST_TOKENS_ON_A_PAGE:
        raise too_long
    rows = scoring.explained_rows(predictor, text, how.bos, how.eos)
    if len(rows) > MOST_TOKENS_ON_A_PAGE:
        raise too_long
    histories = {tuple(history) for _, history in rows}
    lookup = predictor.lookup(2 * len(histories))
    likeliest = {history: next_words(lookup, list(history), _ALTERNATIVES) for history in histories}
    factors = [factor for factor, _ in rows]
    factors = explained(factors, how.cache_weights) if how.cache_weights else factors
    written = partial(_as_written, predictor.codec)
    return page(
        predictor.model.name,
        [one._replace(word=written(one.word), context=written(one.context)) for one in factors],
        [[(written(word), p) for word, p, *_ in likeliest[tuple(history)]] for _, history in rows],
    )


def _as_written(codec: Codec, tokens: str) -> str:
    """Writes sub-words as text, except for markers, spaces and parts of a character."""
    decoded = ((token, codec.join([token]).strip()) for token in tokens.split(" "))
    return " ".join(text if text and "\ufffd" not in text else token for token, text in decoded)
