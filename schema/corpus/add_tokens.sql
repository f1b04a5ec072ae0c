-- Appends the batch's sentences as rows of word ids, in reading order so that they compress.
insert into _lmdb.tokens (corpus_id, document_id, sentence_id, position, word_id)
with batch as (
    select
        document_id,
        sentence_id,
        cast(generate_subscripts(words, 1) - 1 as integer) as position,
        unnest(words) as word
    from _lm_sentences
)

select
    $corpus_id as corpus_id,
    batch.document_id,
    batch.sentence_id,
    batch.position,
    words.word_id
from batch
inner join _lmdb.words as words on batch.word = words.word and words.corpus_id = $corpus_id
order by batch.sentence_id, batch.position
