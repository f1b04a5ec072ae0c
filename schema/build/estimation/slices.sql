-- In:  word_map.
-- Out: at most $slices ranges of word ids, which each cover about as many tokens.
with counted_words as (
    select
        word_id,
        sum(stored_tokens) as stored_tokens
    from word_map
    group by word_id
),

words as (
    select
        word_id,
        (sum(stored_tokens) over (order by word_id) - stored_tokens)
        // (sum(stored_tokens) over () // $slices + 1) as slice
    from counted_words
)

select
    min(word_id) as low,
    max(word_id) as high
from words
group by slice
order by low
