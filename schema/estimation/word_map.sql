-- Chooses the model's vocabulary.
-- Out: a row per word, with its id in the model: its rank by frequency, or that of <unk>. Small
--      ids compress, and the model does not depend on the order in which the text came.
select
    word,
    corpus_word_id,
    frequency,
    cast(case
        when marker_id is not null then marker_id
        when is_wanted and place - {{ UNK }} <= (select settings.max_vocab from settings) then place
        else {{ UNK }}
    end as integer) as word_id
from judged_words
