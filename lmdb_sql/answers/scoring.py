"""Questions about texts. They are scored a batch at a time, each batch in one statement."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from lmdb_sql.answers.asking import Asking
from lmdb_sql.catalog import ModelRecord
from lmdb_sql.corpus.codecs import Codec
from lmdb_sql.corpus.tokenizers import Tokenizer
from lmdb_sql.database.connection import Database
from lmdb_sql.errors import InputError
from lmdb_sql.inputs.digests import Digest, file_digest
from lmdb_sql.inputs.files import InputFile
from lmdb_sql.inputs.passage import Passages
from lmdb_sql.inputs.streams import shown
from lmdb_sql.inputs.to_arrow import in_tasks, strings
from lmdb_sql.reporting import log
from lmdb_sql.results import Perplexity

COLUMNS = ["text", "log10_prob", "tokens", "oov", "perplexity"]

# Each batch scans the model, so batches are as large as memory comfortably allows.
BATCH_TOKENS = 2_500_000


def with_notice(database: Database, model: ModelRecord, file: InputFile) -> Iterator[Passages]:
    """The file's passages. A model flatters its own training text, so that is pointed out."""
    digest = Digest()
    for run in file.read():
        digest.add(run)
        yield run
    with database.reading() as session:
        sources = session.rows(
            "select digest, file_digest from _lmdb.sources inner join _lmdb.corpora as corpora"
            " using (corpus_id) inner join _lmdb.models as models on corpora.name = models.corpus"
            " where models.name = ? and digest is not null and imported_at <= created_at"
            " and (digest = ? or file_digest = ? or file_digest is null)",
            model.name,
            str(digest),
            file_digest(file),
        )
    is_known = any(source.file_digest or source.digest == str(digest) for source in sources)
    if sources and file.path and not is_known:
        from lmdb_sql.inputs.former_digests import former_digests

        is_known = not {source.digest for source in sources}.isdisjoint(former_digests(file))
    if is_known:
        log.warning(
            "%s is in the corpus that the model was trained on, so even its junk scores well. "
            "`lmdb-sql outliers` ranks such text under models that never saw it.",
            shown(file.name),
        )


def batches(
    runs: Iterable[Passages], tokenizer: Tokenizer, order: int
) -> Iterator[list[str | None]]:
    """At least one. A token that misses needs about order² ids, so high orders get less text."""
    tokens = BATCH_TOKENS * min(1, (5 / order) ** 2)
    limit = tokens * tokenizer.characters_per_token
    batch: list[str | None] = []
    size = 0
    for run in runs:
        for text in run.texts:
            if size > limit:
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += len(text or "") + 5
    yield batch


def numbered(
    codec: Codec, texts: list[str | None], first: int = 0, given: pa.Array | None = None
) -> pa.Table:
    """Texts as SQL takes them: text_id and passage. `given` spares converting them again."""
    prepared = codec.texts(texts)
    passages = given if prepared is texts and given is not None else strings(prepared)
    return in_tasks(
        pa.table({"text_id": pa.arange(first, first + len(texts)), "passage": passages})
    )


def scores(asking: Asking, texts: list[str | None], bos: bool, eos: bool) -> pa.Table:
    """COLUMNS, and what a perplexity needs besides."""
    given = strings(texts)
    with asking.session.holding("_lm_batch", numbered(asking.codec, texts, given=given)):
        scored = asking.session.arrow(
            "with _lm_given as (select *, $bos as has_bos, $eos as has_eos from _lm_batch)"
            f" select * exclude (text_id) from {asking.storage}.score_texts('_lm_given')"
            " order by text_id",
            {"bos": bool(bos), "eos": bool(eos)},
        )
    return scored.add_column(0, "text", given.cast(pa.string()))


def totals(asking: Asking, texts: list[str | None]) -> tuple[int, int, int, float, float]:
    """The sums behind a perplexity, without blank texts."""
    with asking.session.holding("_lm_scores", scores(asking, texts, True, True)):
        [row] = asking.session.rows(
            "select sum(sentences), sum(tokens), sum(oov), sum(log10_prob),"
            " sum(log10_prob_without_oov) from _lm_scores where sentences > 0"
        )
    return tuple(row) if row[0] else (0, 0, 0, 0, 0)


def perplexity(asking: Asking, parts: list[tuple[int, int, int, float, float]]) -> Perplexity:
    sentences, tokens, oov, log10_prob, without_oov = map(sum, zip(*parts, strict=True))
    if not sentences:
        raise InputError("There is no text to measure: every line is blank.")
    [perplexities] = asking.session.rows(
        "select _lmdb.perplexity($log10_prob, $tokens), _lmdb.perplexity($without_oov, $known)",
        log10_prob=float(log10_prob),
        tokens=tokens,
        without_oov=float(without_oov),
        known=tokens - oov,
    )
    return Perplexity(sentences, tokens, oov, log10_prob, *perplexities)
