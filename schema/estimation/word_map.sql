-- Chooses the model's vocabulary.
-- Out: a row per word, with its id in the model: its rank by frequency, or that of <unk>. Small
--      ids compress, and the model does not depend on the order in which the text came.
--      A word that is to be pruned is counted like any other, under an id above the model's.
select
    word,
    corpus_word_id,
    frequency,
    {% if variant.prunes_words %}
        marker_id is null and not is_wanted as is_pruned,
    {% endif %}
    cast(case
        when marker_id is not null then marker_id
        when is_wanted and place - {{ UNK }} <= (select settings.max_vocab from settings) then place
        else {{ 'place' if variant.prunes_words else UNK }}
    end as integer) as word_id
from judged_words
