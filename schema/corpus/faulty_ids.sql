-- In:  _lm_arriving. Out: the first id that is missing or repeated, with its first two rows.
select
    row_id,
    min(source_row, 2) as source_rows
from _lm_arriving
group by row_id
having row_id is null or count(*) > 1
order by min(place)
limit 1
