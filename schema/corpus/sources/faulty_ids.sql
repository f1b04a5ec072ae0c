-- In:  _lm_matched. Out: the first id that is missing or repeated, with its first two rows.
select
    name,
    row_id,
    min(source_row, 2) as source_rows
from _lm_matched
inner join _lm_arrivals using (source_id)
where id_column is not null
group by source_id, name, row_id
having row_id is null or count(*) > 1
order by min(place)
limit 1
