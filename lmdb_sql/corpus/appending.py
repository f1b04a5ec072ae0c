"""Turns passages into rows of tokens, a batch at a time, so that memory stays flat."""

import pyarrow as pa

from lmdb_sql.catalog import CorpusRecord
from lmdb_sql.corpus.codecs import codec_of
from lmdb_sql.database.session import Session
from lmdb_sql.inputs.to_arrow import strings
from lmdb_sql.templates import render

# Each batch reads the vocabulary twice, so small batches cost time and large ones memory.
BATCH_TOKENS = 2_000_000
# DuckDB gives each thread whole record batches.
_ROWS_PER_TASK = 2048


class Appender:
    """Many small files share a batch, and one large file spans many."""

    def __init__(self, session: Session, corpus: CorpusRecord) -> None:
        self._session = session
        self._corpus = corpus
        self._codec = codec_of(session, corpus.tokenizer)
        self._pending: list[pa.RecordBatch] = []
        self._pending_bytes = 0
        self._last_document_id, self._last_sentence_id = session.rows(
            "select (select coalesce(max(document_id), 0) from _lmdb.documents),"
            " (select coalesce(max(sentence_id), 0) from _lmdb.tokens)"
        )[0]
        self._last_source_id = 0
        self.new_words = self.misplaced_markers = 0
        session.run(render("corpus/start_import.sql"))

    def add(self, source_id: int, passages: pa.RecordBatch, is_table: bool) -> None:
        """Each row of a table is a document; all passages of a text file are one."""
        size = len(passages)
        first = self._last_document_id + 1
        if is_table:
            document_ids = pa.array(range(first, first + size), pa.int64())
            self._last_document_id += size
        else:
            self._last_document_id += source_id != self._last_source_id
            document_ids = pa.repeat(self._last_document_id, size)
        self._last_source_id = source_id
        if self._corpus.tokenizer.digest:
            packed = strings(self._codec.texts(passages["text"].to_pylist()))
            passages = passages.set_column(0, "text", packed)
        passages = passages.append_column("document_id", document_ids)
        self._pending.append(passages.append_column("source_id", pa.repeat(source_id, size)))
        self._pending_bytes += passages.nbytes
        if self._pending_bytes > BATCH_TOKENS * self._corpus.tokenizer.characters_per_token:
            self._flush()

    def finish(self) -> tuple[int, int, int]:
        """Returns the numbers of documents, sentences and words that were added."""
        self._flush()
        self._session.run(render("corpus/add_documents.sql"), corpus_id=self._corpus.corpus_id)
        documents, sentences, words = self._session.rows(
            "select count(distinct document_id), sum(sentences), sum(words) from _lm_documents"
        )[0]
        return documents, sentences or 0, words or 0

    def _flush(self) -> None:
        if not self._pending:
            return
        table = pa.Table.from_batches(self._pending).combine_chunks()
        self._pending, self._pending_bytes = [], 0
        table = pa.Table.from_batches(table.to_batches(_ROWS_PER_TASK), table.schema)
        session, tokenizer = self._session, self._corpus.tokenizer
        corpus_id = self._corpus.corpus_id
        with session.holding("_lm_passages", table):
            split = render("corpus/split_passages.sql", tokenizer=tokenizer.schema)
            sentences = session.arrow(split)
            if tokenizer.has_literal_markers:
                self.misplaced_markers += session.value(
                    f"select coalesce(sum({tokenizer.schema}.misplaced_markers(text)), 0)"
                    " from _lm_passages where contains(text, 's>')"
                )
            first = self._last_sentence_id + 1
            self._last_sentence_id += len(sentences)
            ids = pa.array(range(first, first + len(sentences)), pa.int64())
            with session.holding("_lm_sentences", sentences.append_column("sentence_id", ids)):
                self.new_words += session.value(render("corpus/add_words.sql"), corpus_id=corpus_id)
                session.run(render("corpus/add_tokens.sql"), corpus_id=corpus_id)
                session.run(render("corpus/note_documents.sql"))
