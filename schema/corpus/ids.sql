-- In:  _lm_distinct (place, text), the different words of a batch, or its different forms.
-- Out: a row for each, with its id. New ones get the next ids; a known one's never changes.
with known as (
    select
        {{ item }}_id as id,
        {{ item }} as text
    from _lmdb.{{ item }}s
    where corpus_id = $corpus_id
)

select
    batch.text,
    known.id is null as is_new,
    cast(coalesce(
        known.id,
        (select coalesce(max(earlier.id), 0) from known as earlier)
        + count(case when known.id is null then 1 end) over (order by batch.place)
    ) as integer) as id
from _lm_distinct as batch
left join known on batch.text = known.text
order by batch.place
