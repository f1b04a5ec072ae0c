-- In:  an import whose documents are stored, and the tables of shared_rows.sql.
-- Out: a row per input, with what became of its rows.
with judged as (
    select
        matched.source_id,
        matched.is_first,
        case
            when matched.is_unchanged then 'unchanged'
            when known.id_digest is not null then 'changed'
            else 'new'
        end as state
    from _lm_matched as matched
    left join (
        select distinct
            source_id,
            id_digest
        from _lm_earlier
    ) as known using (source_id, id_digest)
),

holders as (
    select
        known.source_id,
        min(documents.source_id) filter (where documents.source_id <> known.source_id) as holder_id
    from _lmdb.source_rows as known
    semi join _lm_arrivals using (source_id)
    left join _lmdb.documents as documents using (document_id)
    group by known.source_id
)

select
    judged.source_id,
    sources.name as holder,
    count(*) filter (where is_first) as added,
    histogram(state) as states
from judged
inner join holders using (source_id)
left join _lmdb.sources as sources on holders.holder_id = sources.source_id
group by all
order by judged.source_id
