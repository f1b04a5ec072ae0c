-- Counts the longest n-grams: the only pass over the text.
-- Out: a row per n-gram of order {{ order }}. Those cut short by <s> are padded.
with model_tokens as (
    select
        tokens.sentence_id,
        tokens.position,
        vocabulary.word_id
    from selected_tokens as tokens
    inner join model_words as vocabulary on tokens.word_id = vocabulary.corpus_word_id
),

histories as (
    {% with tokens = 'model_tokens' %}{% include 'shared/histories.sql' %}{% endwith %}
)

select
    {% for column in ngram_key(order) %}
        {{ column }},
    {% endfor %}
    count(*) as raw_count
from histories
where position > 0
group by all
