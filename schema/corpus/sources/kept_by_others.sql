-- In:  _lm_dropped, the rows that sources gave up. Out: the other sources that still have them.
select
    origins.source,
    count(distinct document_id) as documents
from _lm_dropped
inner join _lmdb.origins as origins using (document_id)
inner join _lmdb.sources as former using (source_id)
where document_id not in (select document_id from selected_documents) and not exists (
    select 1 from _lmdb.source_rows as known
    inner join _lmdb.sources as sources on known.source_id = sources.source_id
    where
        known.document_id = _lm_dropped.document_id and list_has_any(sources.places, former.places)
        and coalesce(sources.sheet = former.sheet, true)
)
group by origins.source
order by origins.source
