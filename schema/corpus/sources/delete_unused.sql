-- Strings are never known again, so nothing need recall that one of them was removed.
delete from _lmdb.source_rows
where
    source_id not in (
        select sources.source_id from _lmdb.sources as sources
        where len(places) > 0
    )
    and document_id not in (select documents.document_id from _lmdb.documents as documents);

delete from _lmdb.sources
where source_id not in (select known.source_id from _lmdb.source_rows as known);
