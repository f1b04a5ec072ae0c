-- The model's own vocabulary.
-- In:  selected_tokens (word_id), selected_words (word_id, word), with the corpus's ids.
-- Out: a row per word. Its new id is its rank by frequency: small ids compress, and the
--      model does not depend on the order in which the text came.
with frequencies as (
    select
        word_id,
        count(*) as frequency
    from selected_tokens
    where word_id > {{ UNK }}
    group by word_id
)

select
    word,
    word_id as corpus_word_id,
    word_id
from selected_words
where word_id <= {{ UNK }}
union all
select
    words.word,
    words.word_id as corpus_word_id,
    cast(
        {{ UNK }} + row_number() over (order by frequencies.frequency desc, words.word asc) as integer
    ) as word_id
from frequencies
inner join selected_words as words on frequencies.word_id = words.word_id
