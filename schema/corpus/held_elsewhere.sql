-- In:  _lm_arriving, and its own earlier $sources.
-- Out: the other source that has most of the very same rows, ids included, if any has.
select
    sources.name,
    count(*) as copies
from _lmdb.documents as documents
inner join _lmdb.sources as sources on documents.source_id = sources.source_id
semi join _lm_arriving as arriving on documents.row_digest = arriving.row_digest
where
    documents.corpus_id = $corpus_id
    and not list_contains(cast($sources as integer[]), documents.source_id)
group by sources.name
order by copies desc, sources.name asc
limit 1
