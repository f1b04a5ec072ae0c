-- In:  _tokens (unit_id, place, word_id), by name.
-- Out: the same rows, with their `position` from 1, and prev_1, prev_2, …: the words before each,
--      nearest first, and then _pad.
create or replace macro _lmdb.seeds_{{ seed }}(_tokens, _pad) as table
select
    {% for distance in range(1, seed) %}
        lag(word_id, {{ distance }}, _pad) over along as prev_{{ distance }},
    {% endfor %}
    * exclude (place),
    row_number() over along as position
from query_table(_tokens)
window along as (partition by unit_id order by place asc);
