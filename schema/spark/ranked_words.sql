-- The words with their probabilities as they are stored, for the runner to number.
select
    words.word,
    words.word_id,
    unigrams.log10_prob
from model_words as words
left join stored_1 as unigrams on words.word_id = unigrams.word_id
