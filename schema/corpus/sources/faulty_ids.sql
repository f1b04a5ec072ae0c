-- In:  _lm_staged. Out: the first id that is missing or repeated, with its first two rows.
select
    arrivals.name,
    staged.row_id,
    min(staged.source_row, 2) as source_rows
from _lm_staged as staged
inner join _lm_arrivals as arrivals on staged.source_id = arrivals.source_id
where arrivals.id_column is not null
group by staged.source_id, arrivals.name, staged.row_id
having staged.row_id is null or count(*) > 1
order by min(staged.place)
limit 1
