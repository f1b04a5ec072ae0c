-- In:  an import whose documents are stored, and the tables of match_rows.sql.
-- Out: a row per new source and other source that have documents with the same words. It is
--      doubtful if the new one seems a version of the other.
with held as (
    select
        documents.*,
        sources.* exclude (corpus_id, source_id),
        count(*) over (partition by documents.source_id) as size,
        -- Only the first is compared, so that a row that all sources have costs little.
        min(documents.document_id) over (partition by documents.words_hash) as first_id
    from _lmdb.documents as documents
    inner join _lmdb.sources as sources on documents.source_id = sources.source_id
    where documents.corpus_id = getvariable('corpus_id') and len(sources.places) > 0
)

select
    own.name,
    other.name as other,
    len(own.folders) + len(other.folders) > 0 as involves_file,
    count(distinct own.words_hash) as documents,
    count(*) filter (
        where _lmdb.row_id(own.metadata, coalesce(own.id_column, other.id_column))
        = _lmdb.row_id(other.metadata, coalesce(own.id_column, other.id_column))
    ) as with_same_id,
    -- A few short texts may well be equal by chance, though hardly under the same ids. For a source
    -- that the corpus knows, this was settled when it first came.
    2 * greatest(with_same_id, case when documents >= 10 then documents end)
    >= min(least(own.size, other.size)) and max(len(arrivals.earlier_ids)) = 1 as is_doubtful
from held as own
inner join _lm_matched as matched on own.document_id = matched.document_id and matched.is_added
inner join _lm_arrivals as arrivals on own.source_id = arrivals.source_id
inner join held as other on own.first_id = other.document_id and own.words_hash = other.words_hash
where not list_contains(arrivals.earlier_ids || [own.source_id], other.source_id)
group by own.source_id, other.source_id, own.name, other.name, involves_file
order by own.source_id, other.source_id
