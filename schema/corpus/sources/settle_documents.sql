-- In:  _lm_dropped, the rows that sources give up, and the variable corpus_id.
-- Out: selected_documents, those that no source has any more. Each of the others names a source
--      that has it: the latest import of the one that it named, or else the oldest.
delete from _lmdb.source_rows
where (source_id, document_id) in (select (source_id, document_id) from _lm_dropped);

update _lmdb.sources set file_digest = null, text_digest = null, rows_digest = null
where source_id in (select source_id from _lm_dropped);

create or replace temporary table _lm_moved as
select
    documents.document_id,
    former.name as former_name,
    arg_min(
        { 'source_id': known.source_id, 'source_row': known.source_row, 'name': sources.name },
        (not list_has_any(sources.places, former.places), known.source_id)
    ) as holder
from _lmdb.documents as documents
anti join _lmdb.source_rows using (source_id, document_id)
inner join _lmdb.sources as former on documents.source_id = former.source_id
left join _lmdb.source_rows as known on documents.document_id = known.document_id
left join _lmdb.sources as sources on known.source_id = sources.source_id
where documents.corpus_id = getvariable('corpus_id')
group by all;

create or replace temporary table selected_documents as
select document_id from _lm_moved
where holder.source_id is null;

update _lmdb.documents set source_id = moved.holder.source_id, source_row = moved.holder.source_row
from _lm_moved as moved
where documents.document_id = moved.document_id and moved.holder.source_id is not null;

update _lmdb.corpora set names_revision = uuid()
where
    corpus_id = getvariable('corpus_id')
    and exists (
        select 1 from _lm_moved as moved
        where moved.holder.name <> moved.former_name
    );
