-- In:  counts_1 and model_words.
-- Out: ngrams.sql for order 1. Every word is a unigram, even <unk> and <s> with no count.
select
    coalesce(words.word_id, counts.word_id) as word_id,
    coalesce(counts.raw_count, 0) as raw_count,
    coalesce(counts.{{ weight }}, 0) as weight
from model_words as words
full join counts_1 as counts on words.word_id = counts.word_id
