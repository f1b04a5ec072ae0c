"""Turns passages into rows of tokens, a batch at a time, so that memory stays flat."""

from concurrent.futures import Executor, Future
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.catalog.records import CorpusRecord
from lmdb_sql.corpus.codecs import codec_of
from lmdb_sql.corpus.forms import forms_of
from lmdb_sql.database.connection import Database
from lmdb_sql.database.session import Session
from lmdb_sql.inputs.to_arrow import in_tasks, strings
from lmdb_sql.reporting import counted, log
from lmdb_sql.templates import render

# Each batch scans the vocabulary, so small batches cost time and large ones memory.
BATCH_TOKENS = 2_000_000


class _Batch(NamedTuple):
    passages: pa.Table
    document_ids: pa.ChunkedArray
    offsets: pa.Array
    """Where each sentence begins among the tokens."""
    tokens: pa.DictionaryArray
    forms: pa.DictionaryArray | None


class Appender:
    """Many small files share a batch, and one large file spans many."""

    def __init__(
        self,
        database: Database,
        session: Session,
        corpus: CorpusRecord,
        helper: Executor,
        counts_blank_lines: bool,
    ) -> None:
        self._database = database
        self._helper = helper
        self._split_sql = render(
            "corpus/split_passages.sql",
            tokenizer=corpus.tokenizer.schema,
            counts_blank_lines=counts_blank_lines,
        )
        self._splitting: Future[_Batch] | None = None
        self._session = session
        self._corpus = corpus
        self._codec = codec_of(session, corpus.tokenizer)
        self._pending: list[pa.Table] = []
        self._pending_bytes = 0
        last = session.rows(
            "select sentence_id, token_id from _lmdb.tokens order by token_id desc limit 1"
        )
        self._last_sentence_id: int = last[0].sentence_id if last else 0
        self._last_token_id: int = last[0].token_id if last else 0
        self._first_token_id = self._last_token_id + 1
        self._has_passages = False
        self.new_words = self._misplaced_markers = 0

    def add(self, passages: pa.Table) -> None:
        """The columns are `text`, `source_row`, `metadata`, `source_id` and `document_id`."""
        if not len(passages):
            return
        self._has_passages = True
        if self._corpus.tokenizer.digest:
            packed = strings(self._codec.texts(passages["text"].to_pylist()))
            passages = passages.set_column(0, "text", packed)
        self._pending.append(passages)
        self._pending_bytes += passages.nbytes
        if self._pending_bytes > BATCH_TOKENS * self._corpus.tokenizer.characters_per_token:
            self._flush()

    def finish(self) -> tuple[int, int, int]:
        """Returns the numbers of documents, sentences and words that were added."""
        self._flush()
        self._flush()
        if not self._has_passages:
            return 0, 0, 0
        if markers := self._misplaced_markers:
            count = counted(markers, "marker")
            log.warning("%s (<s> or </s>) in mid-line counted as <unk>.", count)
        values = {"corpus_id": self._corpus.corpus_id, "first": self._first_token_id}
        self._session.run(render("corpus/add_documents.sql"), **values)
        documents, sentences, words = self._session.rows(
            "select count(distinct document_id), sum(sentences), sum(words) from _lm_documents"
        )[0]
        return documents, int(sentences), int(words)

    def _flush(self) -> None:
        """Starts to split the pending passages, and meanwhile stores the batch before them."""
        previous, self._splitting = self._splitting, None
        if self._pending:
            passages = in_tasks(pa.concat_tables(self._pending))
            self._pending, self._pending_bytes = [], 0
            self._splitting = self._helper.submit(self._split, passages)
        if previous:
            self._store(previous.result())

    def _split(self, passages: pa.Table) -> _Batch:
        tokenizer = self._corpus.tokenizer
        with self._database.working() as session, session.holding("_lm_passages", passages):
            split = session.arrow(self._split_sql)
            if tokenizer.has_literal_markers:
                markers = (
                    f"select sum({tokenizer.schema}.misplaced_markers(text)) from _lm_passages"
                )
                self._misplaced_markers += session.value(f"{markers} where 's>' in text") or 0
            words, forms = split["words"].combine_chunks(), None
            if tokenizer.is_prose:
                select = f"select {tokenizer.schema}.written(coalesce(text, '')) from _lm_passages"
                written = session.arrow(select)[0].to_pylist()
                forms = forms_of(written, words.values).dictionary_encode()
        ids, tokens = split["document_id"], words.values.dictionary_encode()
        return _Batch(passages.drop_columns("text"), ids, words.offsets, tokens, forms)

    def _store(self, batch: _Batch) -> None:
        session = self._session
        with (
            session.holding("_lm_sentences", in_tasks(self._numbered(batch))),
            session.holding("_lm_passages", batch.passages),
        ):
            session.run(render("corpus/add_tokens.sql"), corpus_id=self._corpus.corpus_id)
            session.add_to("_lm_documents", render("corpus/note_documents.sql"))

    def _numbered(self, batch: _Batch) -> pa.Table:
        word_ids = self._encoded("word", batch.tokens, batch.offsets)
        form_ids = pa.nulls(len(word_ids), word_ids.type)
        if batch.forms is not None:
            form_ids = self._encoded("form", batch.forms, batch.offsets)
        places = pa.arange(0, len(word_ids) + 1)
        # Each sentence starts after the words and the two markers of those before it.
        starts = pc.add(pc.add(word_ids.offsets, pc.multiply(places, 2)), self._last_token_id + 1)
        columns = {
            "document_id": batch.document_ids,
            "sentence_id": pc.add(places[1:], self._last_sentence_id),
            "sentence_start": starts[:-1],
            "word_ids": word_ids,
            "form_ids": form_ids,
        }
        self._last_sentence_id += len(word_ids)
        self._last_token_id = starts[-1].as_py() - 1
        return pa.table(columns)

    def _encoded(self, item: str, tokens: pa.DictionaryArray, offsets: pa.Array) -> pa.Array:
        """Words or forms as ids, a list for each sentence. Only different ones meet the store."""
        session, corpus_id = self._session, self._corpus.corpus_id
        texts = pa.table({"place": pa.arange(0, len(tokens.dictionary)), "text": tokens.dictionary})
        with session.holding("_lm_distinct", texts):
            ids = session.arrow(render("corpus/ids.sql", item=item), corpus_id=corpus_id)
        with session.holding("_lm_ids", ids):
            insert = f"insert into _lmdb.{item}s select $id, id, text from _lm_ids where is_new"
            added = session.value(insert, id=corpus_id)
        self.new_words += added if item == "word" else 0
        return pa.ListArray.from_arrays(offsets, ids["id"].combine_chunks().take(tokens.indices))
