-- In:  _lm_whole: the questions, with the whole n-gram where the model has it.
-- Out: a row per question that this does not settle, with the longest of its shorter n-grams
--      and the weights of its contexts. One join fetches both, whatever the order of the model.
{% from 'answers/steps/match_columns.sql' import match_columns %}
{% set columns = ngram_key(order) %}
with _lm_wanted as (
    select
        sentence_id,
        position,
        is_context,
        {% for column in columns %}
            {% if loop.last %}
                {{ PAD }} as {{ column }}
            {% else %}
                case
                    when wanted_n < {{ loop.index }} then {{ PAD }}
                    when is_context then unsettled.{{ loop.nextitem }}
                    else unsettled.{{ column }}
                end as {{ column }},
            {% endif %}
        {% endfor %}
    from (
        select
            *,
            unnest(range(1, n)) as wanted_n
        from (
            select
                *,
                unnest([false, true]) as is_context
            from _lm_whole
            where whole_log10_prob is null or is_fragment
        ) as both_kinds
    ) as unsettled
    -- A fragment's own context is weighed from its counts.
    where not (is_fragment and is_context and wanted_n = n - 1)
)

select
    wanted.sentence_id,
    wanted.position,
    {{ match_columns(order) }}
from _lm_wanted as wanted
inner join {{ storage }}.ngrams as ngrams using ({{ columns | join(', ') }})
where ngrams.n < {{ order }}
group by wanted.sentence_id, wanted.position
