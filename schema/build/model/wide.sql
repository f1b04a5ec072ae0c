-- In:  a trie. Out: a row per n-gram, with word_id, and prev_1, prev_2, … before it, then padding.
-- Each order is spelled from the one below. Inlined, a filter on n skips the other orders, but the
-- plan grows with the square of the order.
create or replace view {{ storage }}.wide_ngrams as
with
{% for n in range(1, order + 1) %}
    _lm_order_{{ n }} as {{ 'not' if order <= 8 }} materialized (
        select
            {% for column in context_key(order) %}
                {{ 'contexts.' ~ ngram_key(n)[loop.index0] if loop.index < n else PAD }}
                    as {{ column }},
            {% endfor %}
            {% if is_group %}
                {{ 'contexts.member_id' if n > 1 else 'ngrams.context_id' }} as member_id,
            {% endif %}
            cast({{ n }} as utinyint) as n,
            ngrams.* exclude (n)
        from {{ storage }}.ngrams as ngrams
        {% if n > 1 %}
            inner join _lm_order_{{ n - 1 }} as contexts on ngrams.context_id = contexts.id
        {% endif %}
        where ngrams.n = {{ n }}
    ){{ between(loop, ',') }}
{% endfor %}

select * exclude (id, context_id)
from (
    {% for n in range(1, order + 1) %}
        select * from _lm_order_{{ n }}
        {{ between(loop, 'union all') }}
    {% endfor %}
    {% if is_group %}
        -- The one row for a member's unseen words becomes a row for each.
        union all
        select unseen.* replace (vocabulary.word_id as word_id)
        from _lm_order_1 as unseen
        cross join {{ storage }}.vocabulary as vocabulary
        anti join _lm_order_1 as seen
            on unseen.member_id = seen.member_id and vocabulary.word_id = seen.word_id
        where unseen.word_id = {{ PAD }}
    {% endif %}
) as orders
where log10_prob is not null and word_id <> {{ PAD }};
