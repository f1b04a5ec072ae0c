-- In:  _lm_sequences (text_id, sentence_id, first_asked, words).
-- Out: a row per word to predict, with the ids of the word and of its context,
--      which together are n words.
--      A fragment is a context that is shorter than the model's and does not begin with <s>.
with _lm_tokens as (
    select
        tokens.text_id,
        tokens.sentence_id,
        tokens.position,
        tokens.position >= tokens.first_asked as is_asked,
        tokens.starts_sentence,
        coalesce(vocabulary.word_id, {{ UNK }}) as word_id
    from (
        select
            text_id,
            sentence_id,
            first_asked,
            first_asked > 0 and words[1] = '<s>' as starts_sentence,
            cast(generate_subscripts(words, 1) - 1 as integer) as position,
            unnest(words) as word
        from _lm_sequences
    ) as tokens
    left join {{ storage }}.vocabulary as vocabulary on tokens.word = vocabulary.word
)

select
    text_id,
    sentence_id,
    position,
    {% for column in ngram_key(order) %}
        {{ column }},
    {% endfor %}
    cast(least(position + 1, {{ order }}) as utinyint) as n,
    {{ 'true' if has_fragments else 'false' }}
    and position < {{ order - 1 }} and not starts_sentence as is_fragment
from (
    {% with tokens = '_lm_tokens' %}{% include 'shared/histories.sql' %}{% endwith %}
) as histories
where is_asked
