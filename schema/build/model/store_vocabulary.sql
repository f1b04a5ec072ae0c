-- In:  model_words, and the model's unigrams.
-- Stores a row per word, ranked by probability: next_words reads only the head of that list.
-- The words of a group have no probabilities here.
insert into {{ storage }}.vocabulary (word, word_id, log10_prob, prob_rank)
select
    *,
    row_number() over (order by {{ ranking }}) as prob_rank
from (
    select
        words.word,
        words.word_id,
        unigrams.log10_prob
    from model_words as words
    left join {{ storage }}.ngrams as unigrams
        on
            words.word_id = unigrams.word_id
            and unigrams.n = 1 and unigrams.context_id = {{ ROOT }}
) as vocabulary
order by word
