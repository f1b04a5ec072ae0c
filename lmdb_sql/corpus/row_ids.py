"""Which rows of an input are new or changed, going by their ids."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
import pyarrow as pa

from lmdb_sql.catalog.fields import field_named, pointer_to
from lmdb_sql.corpus.sources import Source
from lmdb_sql.corpus.whole_input import WholeInput
from lmdb_sql.database.session import Session
from lmdb_sql.errors import InputError
from lmdb_sql.parallel import in_batches
from lmdb_sql.reporting import counted, log
from lmdb_sql.templates import render

_BYTES_AT_ONCE = 2**24


class Comparison:
    """Of one input with what the corpus took from it before."""

    def __init__(
        self, session: Session, name: str, whole: WholeInput, id_column: str, earlier: list[Source]
    ) -> None:
        self._session, self._whole = session, whole
        pointer = pointer_to(_id_field(name, whole, id_column))
        self._list_rows(pointer)
        for row_id, rows in session.rows(render("corpus/faulty_ids.sql")):
            fault = f"Row {rows[0]:,} of {name} has nothing in {id_column!r}"
            if row_id is not None:
                fault = f"Rows {rows[0]:,} and {rows[1]:,} of {name} have the id {row_id[:60]!r}"
            raise InputError(f"{fault}. Each row needs an id of its own. Nothing was imported.")
        sources = [source.source_id for source in earlier]
        session.run(render("corpus/compare_rows.sql"), pointer=pointer, sources=sources)
        found = session.columns(
            "select bool_or(is_same) as is_same, count(document_id) > 0 as is_known "
            "from _lm_compared group by place order by place"
        )
        self._is_wanted = ~found["is_same"]
        self.unchanged = int(found["is_same"].sum())
        self.changed = int((self._is_wanted & found["is_known"]).sum())
        self.new = int((~found["is_known"]).sum())

    def _list_rows(self, pointer: str) -> None:
        columns = "place, _lmdb.label(metadata ->> $pointer) as row_id, row_digest, source_row"
        start, done = "create or replace temporary table _lm_arriving as", 0
        parts = (table.drop_columns("text") for table in self._whole.tables)
        for batch in in_batches(parts, attrgetter("nbytes"), _BYTES_AT_ONCE):
            table = pa.concat_tables(batch)
            table = table.append_column("place", pa.arange(done, done + len(table)))
            with self._session.holding("_lm_rows", table):
                self._session.run(f"{start} select {columns} from _lm_rows", pointer=pointer)
            start, done = "insert into _lm_arriving", done + len(table)

    def notice_copies(self, name: str, corpus_id: int, own: list[Source]) -> None:
        asked = {"corpus_id": corpus_id, "sources": [source.source_id for source in own]}
        for other, copies in self._session.rows(render("corpus/held_elsewhere.sql"), **asked):
            log.warning(
                "%s has %s that the corpus also has from %s, so those now count twice. Ids are "
                "shared only by one file, or by queries and frames with one `name=`.",
                name,
                counted(copies, "row"),
                other,
            )

    def retire_changed(self) -> None:
        """Adds their documents to the table `replaced_documents`."""
        self._session.run(render("corpus/move_rows.sql"))
        select = "select document_id from _lm_compared where not is_same and document_id > 0"
        self._session.add_to("replaced_documents", select)

    def wanted(self) -> Iterator[pa.Table]:
        """A part for each of the input's."""
        done = 0
        for table in self._whole.tables:
            yield table.filter(np.asarray(self._is_wanted[done : done + len(table)]))
            done += len(table)


def _id_field(name: str, whole: WholeInput, id_column: str) -> str:
    if not whole.is_table:
        raise InputError(f"`id_column=` is for tables, but {name} has no columns.")
    if (field := field_named(id_column, whole.fields)) is None:
        listed = ", ".join(repr(field[:60]) for field in sorted(whole.fields)[:50]) or "none"
        raise InputError(
            f"{name} has no column {id_column!r} for `id_column=`. "
            f"Beside the text, it has: {listed}."
        )
    return field
