-- The only pass over the text.
-- Out: a row per token to predict, in the model's ids, with the words before it.
with model_tokens as (
    select
        tokens.sentence_id,
        tokens.position,
        vocabulary.word_id
    from selected_tokens as tokens
    inner join word_map as vocabulary on tokens.word_id = vocabulary.corpus_word_id
)

select {{ ngram_key(order) | join(', ') }}
from (
    {% with tokens = 'model_tokens' %}{% include 'shared/histories.sql' %}{% endwith %}
) as histories
where position > 0
