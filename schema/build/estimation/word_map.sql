-- In:  word_frequencies, numbered by `place`, and settings.
-- Out: a row per word, with its id in the model: its rank by frequency, or that of <unk>. Small
--      ids compress, and the model does not depend on the order in which the text came.
--      A word that is to be pruned is counted like any other, under an id above the model's.
select
    word,
    corpus_word_id,
    stored_tokens,
    frequency,
    prunes_words and marker_id is null and not is_eligible as is_pruned,
    cast(case
        when marker_id is not null then marker_id
        when prunes_words or (is_eligible and place - {{ UNK }} <= max_vocab) then place
        else {{ UNK }}
    end as integer) as word_id
from word_frequencies
cross join settings
