-- The model's own vocabulary.
-- In:  selected_tokens (word_id), selected_words (word_id, word), with the corpus's ids.
-- Out: a row per word. Its new id is its rank by frequency: small ids compress, and the
--      model does not depend on the order in which the text came.
with frequencies as (
    select
        word_id,
        count(*) as frequency
    from selected_tokens
    group by word_id
)

select
    words.word,
    words.word_id as corpus_word_id,
    coalesce(frequencies.frequency, 0) as frequency,
    -- The markers come first, and so keep their ids.
    cast(row_number() over (
        order by least(words.word_id, {{ UNK }} + 1) asc, frequencies.frequency desc, words.word asc
    ) as integer) as word_id
from selected_words as words
left join frequencies on words.word_id = frequencies.word_id
where frequencies.frequency > 0 or words.word_id <= {{ UNK }}
