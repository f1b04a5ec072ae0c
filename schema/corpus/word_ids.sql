-- In:  _lm_words (place, word), the different words of a batch.
-- Out: a row for each, with its id. New words get the next ids; a known word's never changes.
with known as (
    select
        word_id,
        word
    from _lmdb.words
    where corpus_id = $corpus_id
)

select
    batch.word,
    known.word_id is null as is_new,
    cast(coalesce(
        known.word_id,
        (select max(earlier.word_id) from known as earlier)
        + count(case when known.word_id is null then 1 end) over (order by batch.place)
    ) as integer) as word_id
from _lm_words as batch
left join known on batch.word = known.word
order by batch.place
