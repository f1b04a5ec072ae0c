"""Turns passages into rows of tokens, a batch at a time, so that memory stays flat."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from operator import attrgetter

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lmdb_sql.core.constants import BOS, EOS
from lmdb_sql.core.parallel import in_batches, map_ahead
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.results import ImportSummary
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.definitions import codec_of
from lmdb_sql.corpus.passage_splitting import Split, split_by_macros, split_in_python
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.text.arrow import strings

# Each batch scans the vocabulary, so small batches cost time and large ones memory.
BATCH_TOKENS = 2_000_000
# The macros split so many bytes in the time that it takes to start the compiled loops.
LARGE_IMPORT = 3_000_000
# Each thread that splits holds a batch in memory.
_MOST_WORKERS = 3
# DuckDB writes a row group of so many rows at a time, each on one thread.
_ROW_GROUP = 122_880


class Appender:
    """Many small files share a batch, and one large file spans many."""

    def __init__(
        self, database: Database, session: Session, corpus: CorpusRecord, counts_blank_lines: bool
    ) -> None:
        self._database, self._session, self._corpus = database, session, corpus
        self._counts_blank_lines = counts_blank_lines
        self._codec = codec_of(session, corpus.tokenizer)
        last = "select sentence_id, token_id from _lmdb.tokens order by token_id desc limit 1"
        [(self._last_sentence_id, self._last_token_id)] = session.rows(last) or [(0, 0)]
        self._new_words = 0

    def append(self, parts: Iterable[pa.Table]) -> ImportSummary:
        """Stores passages, which have `text` and `document_id`, and then their documents."""
        session, corpus, first, markers = self._session, self._corpus, self._last_token_id + 1, 0
        # Other threads split the next batches while this one stores a batch.
        workers = min(session.setting("threads"), _MOST_WORKERS)
        with closing(map_ahead(self._split, self._batches(parts), workers, workers)) as splits:
            for split in splits:
                markers += split.misplaced_markers
                with session.holding("_lm_tokens", self._numbered(split)):
                    session.run(render("corpus/add_tokens.sql"), corpus_id=corpus.corpus_id)
        if markers:
            log.warning(
                "%s (<s> or </s>) in mid-line counted as <unk>.", counted(markers, "marker")
            )
        session.run(render("corpus/add_documents.sql"), first=first)
        sizes = "count(*), coalesce(sum(sentences), 0), coalesce(sum(words), 0)"
        added = "_lmdb.documents semi join (from _lm_matched where is_added) using (document_id)"
        [(documents, sentences, words)] = session.rows(f"select {sizes} from {added}")
        return ImportSummary(corpus.name, documents, sentences, words, self._new_words, [])

    def _batches(self, parts: Iterable[pa.Table]) -> Iterator[tuple[pa.Table, bool]]:
        """Yields each batch, and whether the import is a large one by its end."""
        limit, size = BATCH_TOKENS * self._corpus.tokenizer.characters_per_token, 0
        coded = map(self._coded, filter(len, parts))
        for batch in filter(None, in_batches(coded, attrgetter("nbytes"), limit)):
            passages = pa.concat_tables(batch)
            size += passages["text"].nbytes
            yield passages, size > LARGE_IMPORT

    def _coded(self, passages: pa.Table) -> pa.Table:
        if not self._corpus.tokenizer.digest:
            return passages
        packed = strings(self._codec.texts(passages["text"].to_pylist()))
        return passages.set_column(passages.column_names.index("text"), "text", packed)

    def _split(self, batch: tuple[pa.Table, bool]) -> Split:
        (passages, is_large), tokenizer = batch, self._corpus.tokenizer
        with self._database.working() as session:
            if is_large and tokenizer.has_words and not self._counts_blank_lines:
                return split_in_python(session, tokenizer, passages)
            return split_by_macros(session, tokenizer, passages, self._counts_blank_lines)

    def _numbered(self, split: Split) -> pa.Table:
        """A row for each token, and for the markers around each sentence."""
        sizes = split.lengths + 2
        starts, total = sizes.cumsum() - sizes, int(sizes.sum())
        word_ids = np.zeros(total, np.int32)
        word_ids[starts], word_ids[starts + sizes - 1] = BOS, EOS
        is_word = word_ids == 0
        word_ids[is_word] = self._encoded("word", split.tokens)
        form_ids = pa.nulls(total, pa.int32())
        if split.forms is not None:
            ids = np.zeros(total, np.int32)
            ids[is_word] = self._encoded("form", split.forms)
            is_valid = np.packbits(is_word, bitorder="little")
            form_ids = pa.Array.from_buffers(
                pa.int32(), total, [*map(pa.py_buffer, (is_valid, ids))]
            )
        first_sentence, first_token = self._last_sentence_id + 1, self._last_token_id + 1
        columns = {
            "document_id": split.document_ids.repeat(sizes),
            "sentence_id": np.arange(first_sentence, first_sentence + len(sizes)).repeat(sizes),
            "sentence_start": (first_token + starts).repeat(sizes),
            "token_id": np.arange(first_token, first_token + total),
            "word_id": word_ids,
            "form_id": form_ids,
        }
        self._last_sentence_id += len(sizes)
        self._last_token_id += total
        table = pa.table(columns)
        return pa.Table.from_batches(table.to_batches(_ROW_GROUP), table.schema)

    def _encoded(self, item: str, tokens: pa.DictionaryArray) -> NDArray[np.int32]:
        """Words or forms as ids. Only different ones meet the store."""
        session, corpus_id = self._session, self._corpus.corpus_id
        texts = pa.table({"place": pa.arange(0, len(tokens.dictionary)), "text": tokens.dictionary})
        with session.holding("_lm_distinct", texts):
            ids = session.arrow(render("corpus/ids.sql", item=item), corpus_id=corpus_id)
        with session.holding("_lm_ids", ids):
            insert = f"insert into _lmdb.{item}s select $id, id, text from _lm_ids where is_new"
            added = session.value(insert, id=corpus_id)
        self._new_words += added if item == "word" else 0
        return np.asarray(ids["id"].combine_chunks().take(tokens.indices))
