-- In:  the tables of shared_rows.sql. Out: the first source that cannot be imported, and why.
with faults as (
    select
        source_id,
        'ids' as cause
    from _lm_earlier
    inner join _lm_arrivals using (source_id)
    where id_column is not null and not is_removed
    group by source_id, id_digest
    having id_digest is null or count(distinct document_id) > 1
    union all
    select
        source_id,
        'removed' as cause
    from _lm_earlier
    inner join _lm_arrivals using (source_id)
    where
        is_removed and row_digest is null and is_unique
        and not (getvariable('appends') and id_column is not null)
        and source_id in (
            select source_id from _lm_matched
            where is_first
        )
    union all
    select
        source_id,
        'unnamed' as cause
    from _lm_matched
    inner join _lm_arrivals using (source_id)
    inner join _lm_earlier using (source_id, id_digest)
    where not (is_unique or is_unchanged or is_removed)
)

select
    arrivals.name,
    faults.cause
from faults
inner join _lm_arrivals as arrivals using (source_id)
where not arrivals.replaces
order by source_id, cause
limit 1
