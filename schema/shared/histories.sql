-- The one window behind every count, every estimate and every score.
-- In:  `tokens` (sentence_id, position, word_id), each sentence led by <s> at position 0.
-- Out: a row per token, with prev_1, prev_2, …: the words before it, nearest first, then padding.
select
    *
    {% for distance in range(1, order) %}
        , lag({{ item | default('word_id') }}, {{ distance }}, {{ pad | default(PAD) }})
            over sentence as prev_{{ distance }}
    {% endfor %}
from {{ tokens }}
window sentence as (partition by sentence_id order by position)
