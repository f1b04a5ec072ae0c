-- In:  the tables of match_rows.sql. Out: how many rows are new, changed and unchanged.
select
    count(*) - count(earlier.id_digest) as new,
    count(earlier.id_digest) filter (where not matched.is_unchanged) as changed,
    count(earlier.id_digest) filter (where matched.is_unchanged) as unchanged
from _lm_matched as matched
left join (
    select distinct columns('source_id|id_digest') from _lm_earlier
) as earlier using (source_id, id_digest)
