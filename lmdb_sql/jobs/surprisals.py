"""The surprisal of every token: of a data set as rows, or of a text as a page."""

from collections.abc import Iterator
from functools import partial
from typing import Unpack

import pyarrow as pa

from lmdb_sql.answers.asking import Stored
from lmdb_sql.answers.cache_weights import Way, way_of
from lmdb_sql.answers.cached import Cache, explained
from lmdb_sql.answers.single_words import next_words
from lmdb_sql.corpus.batches import batches, numbered
from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.derivation.weights import Weights
from lmdb_sql.errors import UsageError
from lmdb_sql.inputs.files import Paths, names_in
from lmdb_sql.inputs.passage import Reading, ReadOptions
from lmdb_sql.model import Model
from lmdb_sql.options import StrPath, check_text
from lmdb_sql.outputs.files import whole_file
from lmdb_sql.outputs.guard import guarded
from lmdb_sql.outputs.tables import output_format, write_tables
from lmdb_sql.pictures.pages import page
from lmdb_sql.results import Factor

MOST_TOKENS_ON_A_PAGE = 5000
_ALTERNATIVES = 5


def explain_files(
    model: Model,
    paths: Paths,
    *,
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
    **reading: Unpack[Reading],
) -> Iterator[pa.Table]:
    """The columns of `explain`, after `item`: the number of the line, paragraph or row."""
    done, record = 0, model._source.record
    runs = model._source.passages(paths, ReadOptions.of(reading))
    weights = way_of(record, bos, eos, cache, cache_weights).cache_weights
    memory = Cache(weights) if weights else None
    for texts in batches(memory.watching(runs) if memory else runs, record.tokenizer, record.order):
        rows = model._source.ask(partial(_factors, texts=texts, first=done + 1, bos=bos, eos=eos))
        yield memory.mixed(rows, len(texts), done + 1) if memory else rows
        done += len(texts)


def explain_file(
    model: Model,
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
    """Writes `explain_files` to `output`."""
    file = names_in(file)
    output_format(output)
    target = guarded(output, model._source.database, file)
    rows = explain_files(
        model, file, bos=bos, eos=eos, cache=cache, cache_weights=cache_weights, **reading
    )
    write_tables(target, rows, raw)


def _factors(
    asking: Stored,
    texts: list[str | None],
    bos: bool,
    eos: bool,
    first: int = 1,
    keeps_history: bool = False,
) -> pa.Table:
    select = f"from {asking.storage}.explained_with_counts('_lm_batch') order by text_id, position"
    batch = numbered(asking.codec, texts, first, bos, eos, asking.model.member_id)
    with asking.database.reading() as session, session.holding("_lm_batch", batch):
        factors = session.arrow(select).rename_columns({"text_id": "item"})
    return factors if keeps_history else factors.drop_columns("history")


def explain_html(
    model: Model,
    text: str,
    file: StrPath,
    *,
    bos: bool = True,
    eos: bool = True,
    cache: bool = False,
    cache_weights: Weights | None = None,
) -> None:
    """Writes one self-contained page, with the text shaded by surprisal."""
    target = guarded(file, model._source.database)
    way = way_of(model._source.record, bos, eos, cache, cache_weights)
    html = model._source.ask(partial(_page, text=check_text("The text", text), way=way))
    with whole_file(target) as sink:
        sink.write(html.encode())


def _page(asking: Stored, text: str, way: Way) -> str:
    too_long = UsageError(
        f"A page holds at most {MOST_TOKENS_ON_A_PAGE:,} tokens. Give a part of the text, or get "
        "rows with `jobs.explain_files()`."
    )
    if len(text) > 100 * MOST_TOKENS_ON_A_PAGE:
        raise too_long
    rows = _factors(asking, [text], way.bos, way.eos, keeps_history=True).to_pylist()
    if len(rows) > MOST_TOKENS_ON_A_PAGE:
        raise too_long
    histories = {tuple(row["history"]) for row in rows}
    walker = asking.walker(2 * len(histories))
    likeliest = {history: next_words(walker, list(history), _ALTERNATIVES) for history in histories}
    factors = [Factor(*map(row.get, Factor._fields)) for row in rows]
    factors = explained(factors, way.cache_weights) if way.cache_weights else factors
    spell = partial(_spelled, asking.codec)
    return page(
        asking.model.name,
        [one._replace(word=spell(one.word), context=spell(one.context)) for one in factors],
        [[(spell(word), p) for word, p, *_ in likeliest[tuple(row["history"])]] for row in rows],
    )


def _spelled(codec: Codec, tokens: str) -> str:
    """Sub-words as text, except for markers, spaces and parts of a character."""
    decoded = ((token, codec.join([token]).strip()) for token in tokens.split(" "))
    return " ".join(text if text and "\ufffd" not in text else token for token, text in decoded)
