-- In:  _lm_given, the arrivals of corpus/planning.py. Arrow gives an empty column no type.
create temporary table _lm_arrivals as
select * replace (
    cast(id_column as varchar) as id_column,
    cast(original_id as integer) as original_id,
    cast(earlier_ids as integer[]) as earlier_ids
)
from _lm_given
