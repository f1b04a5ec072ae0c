-- The n-grams of exactly order {{ n }}, with the count that the smoother weighs them by.
-- Every word is a unigram, even <unk> and <s> with no count, and those that are yet to be pruned.
{% if n == 1 %}
    select
        coalesce(vocabulary.word_id, counts.word_id) as word_id,
        coalesce(counts.raw_count, 0) as raw_count,
        coalesce(counts.{{ weight }}, 0) as weight
    from model_words as vocabulary
    full join counts_1 as counts on vocabulary.word_id = counts.word_id
{% else %}
    select
        {% for column in ngram_key(n) %}
            {{ column }},
        {% endfor %}
        raw_count,
        {{ weight }} as weight
    from counts_{{ n }}
    where {{ ngram_key(n) | last }} <> {{ PAD }}
{% endif %}
