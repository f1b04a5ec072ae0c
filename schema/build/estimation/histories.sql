-- The only pass over the text.
-- In:  selected_tokens, in which each sentence is led by <s> at position 0; and word_map.
-- Out: a row per token to predict, in the model's ids. prev_1, prev_2, … are the words before it,
--      nearest first, and then padding. In weighted text, it also has the weight of its document.
with windowed as (
    select
        tokens.position,
        {% if is_group %}tokens.member_id,{% endif %}
        {% if is_weighted %}tokens.weight,{% endif %}
        {% for distance in range(1, order) %}
            lag(words.word_id, {{ distance }}, {{ PAD }}) over sentence as prev_{{ distance }},
        {% endfor %}
        words.word_id
    from {{ tokens }} as tokens
    inner join word_map as words on tokens.word_id = words.corpus_word_id
    window sentence as (partition by tokens.sentence_id order by tokens.position)
)

select
    {% if is_weighted %}weight,{% endif %}
    {{ ngram_key(order) }}
from windowed
where position > 0
