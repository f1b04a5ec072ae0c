"""Turns passages into rows of tokens, a batch at a time, so that memory stays flat."""

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.catalog import CorpusRecord
from lmdb_sql.corpus.codecs import codec_of
from lmdb_sql.database.session import Session
from lmdb_sql.inputs.to_arrow import in_tasks, strings
from lmdb_sql.templates import render

# Each batch scans the vocabulary, so small batches cost time and large ones memory.
BATCH_TOKENS = 2_000_000


class Appender:
    """Many small files share a batch, and one large file spans many."""

    def __init__(self, session: Session, corpus: CorpusRecord) -> None:
        self._session = session
        self._corpus = corpus
        self._codec = codec_of(session, corpus.tokenizer)
        self._pending: list[pa.RecordBatch] = []
        self._pending_bytes = 0
        self._last_document_id = session.value(
            "select coalesce(max(document_id), 0) from _lmdb.documents"
        )
        last = session.rows(
            "select sentence_id, token_id from _lmdb.tokens order by token_id desc limit 1"
        )
        self._last_sentence_id: int = last[0].sentence_id if last else 0
        self._last_token_id: int = last[0].token_id if last else 0
        self._last_source_id = 0
        self.new_words = self.misplaced_markers = 0
        session.run(render("corpus/start_import.sql"))

    def add(self, source_id: int, passages: pa.RecordBatch, is_table: bool) -> None:
        """Each row of a table is a document; all passages of a text file are one."""
        size = len(passages)
        first = self._last_document_id + 1
        if is_table:
            document_ids = pa.arange(first, first + size)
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
        table = in_tasks(pa.Table.from_batches(self._pending))
        self._pending, self._pending_bytes = [], 0
        session, tokenizer = self._session, self._corpus.tokenizer
        with session.holding("_lm_passages", table):
            split = render("corpus/split_passages.sql", tokenizer=tokenizer.schema)
            sentences = session.arrow(split)
            if tokenizer.has_literal_markers:
                self.misplaced_markers += session.value(
                    f"select coalesce(sum({tokenizer.schema}.misplaced_markers(text)), 0)"
                    " from _lm_passages where contains(text, 's>')"
                )
            with session.holding("_lm_sentences", in_tasks(self._numbered(sentences))):
                session.run(render("corpus/add_tokens.sql"), corpus_id=self._corpus.corpus_id)
                session.run(render("corpus/note_documents.sql"))

    def _numbered(self, sentences: pa.Table) -> pa.Table:
        word_ids = self._encode(sentences["words"])
        places = pa.arange(0, len(sentences) + 1)
        # Each sentence starts after the words and the two markers of those before it.
        starts = pc.add(pc.add(word_ids.offsets, pc.multiply(places, 2)), self._last_token_id + 1)
        columns = {
            "document_id": sentences["document_id"],
            "sentence_id": pc.add(places[1:], self._last_sentence_id),
            "sentence_start": starts[:-1],
            "word_ids": word_ids,
        }
        self._last_sentence_id += len(sentences)
        self._last_token_id = starts[-1].as_py() - 1
        return pa.table(columns)

    def _encode(self, column: pa.ChunkedArray) -> pa.ListArray:
        """Lists of words as lists of ids. Only the different words meet the vocabulary."""
        session, corpus_id = self._session, self._corpus.corpus_id
        sentences = column.combine_chunks()
        tokens = sentences.values.dictionary_encode()
        words = pa.table({"place": pa.arange(0, len(tokens.dictionary)), "word": tokens.dictionary})
        with session.holding("_lm_words", words):
            ids = session.arrow(render("corpus/word_ids.sql"), {"corpus_id": corpus_id})
        with session.holding("_lm_ids", ids):
            self.new_words += session.value(
                "insert into _lmdb.words"
                " select $corpus_id, word_id, word from _lm_ids where is_new",
                corpus_id=corpus_id,
            )
        word_ids = ids["word_id"].combine_chunks().take(tokens.indices)
        return pa.ListArray.from_arrays(sentences.offsets, word_ids)
