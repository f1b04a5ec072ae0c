-- In:  asked_tokens (sentence_id, position, weight, word). Out: the same, in a model's ids.
create or replace temporary table asked as
select
    tokens.sentence_id,
    tokens.position,
    tokens.weight,
    coalesce(words.word_id, {{ UNK }}) as word_id,
    coalesce(words.frequency, 0) = 0 and tokens.position > 0 as is_new
from asked_tokens as tokens
left join model_words as words on tokens.word = words.word
