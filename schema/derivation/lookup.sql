-- In:  `asked` (id, n, word_id, prev_1, …): n-grams in the ids of the model in `storage`.
-- Out: a row for each, with P(word | context) from the model's stored numbers.
{% set questions %}
    select
        id as text_id,
        id as sentence_id,
        cast(len(word_ids) as utinyint) as n,
        false as is_fragment,
        generate_subscripts(word_ids, 1) as position,
        generate_subscripts(word_ids, 1) = len(word_ids) as is_asked,
        unnest(word_ids) as word_id
    from (
        select
            id,
            list_reverse([{{ ngram_key(order) | join(', ') }}][:n]) as word_ids
        from {{ asked }}
    ) as ngrams
{% endset %}
select
    text_id as id,
    prob
from (
    {% with has_fragments = false %}{% include 'answers/steps/factors.sql' %}{% endwith %}
) as factors
