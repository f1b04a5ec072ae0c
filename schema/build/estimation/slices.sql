-- In:  word_map.
-- Out: at most $slices ranges of word ids, which each cover about as many tokens.
with counted_words as (
    select
        word_id,
        sum(frequency) as frequency
    from word_map
    group by word_id
),

words as (
    select
        word_id,
        (sum(frequency) over (order by word_id) - frequency)
        // (sum(frequency) over () // $slices + 1) as slice
    from counted_words
)

select
    min(word_id) as low,
    max(word_id) as high
from words
group by slice
order by low
