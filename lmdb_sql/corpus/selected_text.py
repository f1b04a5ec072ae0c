"""The text that a job works on, and the way to run a file of `schema/jobs/` over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from lmdb_sql.core.errors import NotFoundError
from lmdb_sql.core.records import CorpusRecord
from lmdb_sql.core.templates import render
from lmdb_sql.corpus.definitions import codec_of
from lmdb_sql.corpus.selection import select_text
from lmdb_sql.db.catalog import find_corpus
from lmdb_sql.db.connection import Database
from lmdb_sql.db.session import Session
from lmdb_sql.text.codecs import Codec

# The relations that the macros of `schema/jobs/` take first.
TOKENS = "'selected_tokens', 'selected_words'"
DOCUMENTS = f"{TOKENS}, 'selected_origins'"


@dataclass(frozen=True)
class Text:
    session: Session
    corpus: CorpusRecord
    codec: Codec

    def sql(self, job: str, **names: object) -> str:
        return render(f"jobs/{job}.sql", **{"tokenizer": self.corpus.tokenizer.schema, **names})

    def as_written(self, forms: str) -> str:
        """Characters and sub-words, which SQL gives with spaces between them, are joined again."""
        return self.codec.join(forms.split(" ")) if self.codec.joins_without_spaces else forms

    def split(self, parameter: str, kind: str = "marked_sentences") -> str:
        """The SQL that splits a text as the corpus was."""
        return f"{self.corpus.tokenizer.schema}.{kind}({parameter})"


@contextmanager
def text_of(database: Database, corpus: str | None, where: str | None) -> Iterator[Text]:
    with database.working() as session:
        record = find_corpus(session, corpus)
        select_text(session, record, where)
        if where is not None and not session.rows("from selected_documents limit 1"):
            raise NotFoundError(f"No document of {record.name} meets the `where=` condition.")
        yield Text(session, record, codec_of(session, record.tokenizer))


def with_column(table: pa.Table, name: str, values: list[str]) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, pa.array(values, pa.string()))
