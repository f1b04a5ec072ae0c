-- In:  the tables of match_rows.sql. Out: the first source that cannot be imported, and why.
with checked as (
    select
        source_id,
        case
            when is_removed and row_digest is null and is_unique
                and not (appends and getvariable('id_column') is not null)
                and source_id in (select case when is_added then source_id end from _lm_matched)
                then 'removed'
            when is_removed or getvariable('id_column') is null then null
            when id_digest is null or count(distinct document_id) over same_id > 1 then 'ids'
            when not is_unique and (source_id, id_digest) in (
                select (source_id, id_digest) from _lm_matched
                where not is_unchanged
            ) then 'unnamed'
        end as cause
    from _lm_earlier
    where not replaces
    window same_id as (partition by source_id, id_digest, is_removed)
)

select
    _lm_arrivals.name,
    checked.cause
from checked
inner join _lm_arrivals using (source_id)
where checked.cause is not null
order by source_id, cause
limit 1
