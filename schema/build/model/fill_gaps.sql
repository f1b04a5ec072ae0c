-- In:  backoff_form_<n>, for each order.
-- Out: filled_<n>: the same, and a row without a probability for each context that is missing.
create or replace temporary view filled_{{ order }} as select * from backoff_form_{{ order }};

{% for n in range(order - 1, 0, -1) %}
    create or replace temporary table gaps_{{ n }} as
    select distinct
        {% for column in ngram_key(n) %}
            longer.prev_{{ loop.index }} as {{ column }},
        {% endfor %}
        0 as log10_backoff,
        0 as raw_count
    from filled_{{ n + 1 }} as longer
    anti join backoff_form_{{ n }} as ngrams
        on {{ matching('longer', context_key(n + 1), 'ngrams', ngram_key(n)) }};

    create or replace temporary view filled_{{ n }} as
    select * from backoff_form_{{ n }}
    union all by name
    select * from gaps_{{ n }};
{% endfor %}
