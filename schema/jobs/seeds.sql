-- The steps that overlap.sql takes on both the text and the items.

-- In:  _tokens (sentence_id, position, word_id), by name.
-- Out: the same rows, with prev_1, prev_2, …: the words before each, nearest first, and then _pad.
create or replace macro _lmdb.seeds_{{ seed }}(_tokens, _pad) as table
select
    {% for distance in range(1, seed) %}
        lag(word_id, {{ distance }}, _pad) over sentence as prev_{{ distance }},
    {% endfor %}
    *
from query_table(_tokens)
window sentence as (partition by sentence_id order by position);

-- In:  _seeds (owner, position, words), by name.
-- Out: two rows for each, with the word before it and the word after it, or else _nothing.
create or replace macro _lmdb.sides(_seeds, _nothing) as table
select
    *,
    unnest([true, false]) as is_start,
    unnest([word_before, word_after]) as neighbour
from (
    select
        *,
        case
            when lag(position) over along = position - 1 then lag(words[-1]) over along
            else _nothing
        end as word_before,
        case
            when lead(position) over along = position + 1 then lead(words[1]) over along
            else _nothing
        end as word_after
    from query_table(_seeds)
    window along as (partition by owner order by position)
) as neighbours;
