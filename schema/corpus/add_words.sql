-- Gives the batch's new words the next ids. The id of a known word never changes.
insert into _lmdb.words (corpus_id, word_id, word)
with known as (
    select
        word_id,
        word
    from _lmdb.words
    where corpus_id = $corpus_id
),

batch as (
    select distinct unnest(words) as word
    from _lm_sentences
)

select
    $corpus_id as corpus_id,
    (select max(known.word_id) from known) + row_number() over (order by batch.word) as word_id,
    batch.word
from batch
anti join known on batch.word = known.word
