-- In:  an import whose documents are stored, and the tables of match_rows.sql.
-- Out: a row per new source and other source that have documents with the same words. It is
--      doubtful if the new one seems a version of the other.
with known as not materialized (
    from _lmdb.documents inner join _lmdb.sources using (corpus_id, source_id)
    where corpus_id = getvariable('corpus_id')
),

-- Only the first is compared, so that a row that all sources have costs little.
shared as (
    select
        words_hash,
        min(document_id) as first_id
    from known
    group by words_hash
    having min(source_id) < max(source_id)
),

held as (
    select
        *,
        (
            select count(*) from known as same
            where same.source_id = known.source_id
        ) as size
    from known
    inner join shared using (words_hash)
)

select
    own.name,
    other.name as other,
    len(own.folders) + len(other.folders) > 0 as involves_file,
    count(*) as documents,
    count(distinct own.words_hash) as texts,
    count(*) filter (
        where _lmdb.row_id(own.metadata, coalesce(own.id_column, other.id_column))
        = _lmdb.row_id(other.metadata, coalesce(own.id_column, other.id_column))
    ) as with_same_id,
    -- A few short texts may well be equal by chance, though hardly under the same ids. For a source
    -- that the corpus knows, this was settled when it first came.
    2 * greatest(with_same_id, case when texts >= 10 then texts end)
    >= min(least(own.size, other.size)) and max(len(arrivals.earlier_ids)) = 1
    and max(len(other.places)) > 0 as is_doubtful
from held as own
inner join _lm_matched as matched on own.document_id = matched.document_id and matched.is_added
inner join _lm_arrivals as arrivals on own.source_id = arrivals.source_id
inner join held as other on own.first_id = other.document_id and own.words_hash = other.words_hash
where not list_contains(arrivals.earlier_ids || [own.source_id], other.source_id)
group by own.source_id, other.source_id, own.name, other.name, involves_file
order by own.source_id, other.source_id
