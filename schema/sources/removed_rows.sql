-- In:  the ids of some $sources. Out: those that have rows which were removed, and how many.
select
    sources.name,
    count(*) as removed
from _lmdb.source_rows
anti join _lmdb.documents using (document_id)
inner join _lmdb.sources as sources using (source_id)
where source_id in (select unnest(cast($sources as integer[])))
group by sources.name
order by sources.name
