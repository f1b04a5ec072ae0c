-- In:  the tables of match_rows.sql. Out: how many rows are new, changed and unchanged.
select
    count(*) filter (where earlier.id_digest is null and not matched.is_unchanged) as new,
    count(earlier.id_digest) filter (where not matched.is_unchanged) as changed,
    count(matched.id_digest) filter (where matched.is_unchanged) as unchanged,
    count(*) filter (where earlier.is_removed and matched.is_added) as returned
from _lm_matched as matched
left join (
    select
        source_id,
        id_digest,
        bool_and(is_removed) as is_removed
    from _lm_earlier
    group by all
) as earlier using (source_id, id_digest)
