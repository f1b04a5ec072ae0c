-- The $k likeliest words after each of $histories, which are lists of words.
with _lm_request as (
    select
        cast($k as bigint) as k,
        '' as prefix
),

_lm_sequences as (
    {% with histories = 'cast($histories as varchar[][])' %}
        {% include 'answers/steps/history_sequences.sql' %}
    {% endwith %}
)

select
    text_id,
    word,
    prob
from (
    {% include 'answers/steps/distribution.sql' %}
) as distribution
qualify row_number() over (partition by text_id order by log10_prob desc, word asc) <= $k
order by text_id asc, prob desc, word asc
