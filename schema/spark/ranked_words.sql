-- In:  model_words and stored_1. Out: a row per word with its probability, to be numbered.
select
    words.word,
    words.word_id,
    unigrams.log10_prob
from model_words as words
left join stored_1 as unigrams on words.word_id = unigrams.word_id
