-- In:  the selected text, and the items as _lm_item_tokens (sides.sql) and _lm_evidence.
-- Out: a row per document that has n words of an item in a row, or the whole of a shorter one of
--      at least `seed` words, with the first such item. Those words must be evidence of a leak.
with item_tokens as (select * from _lm_item_tokens),

text_tokens as (
    select *
    from _lmdb.text_tokens(
        'selected_tokens', 'selected_words', 'item_tokens', $exact, $are_characters
    )
),

{% for side, pad in [('item', PAD), ('text', -1)] %}
    {{ side }}_seeds as (
        select
            {% for column in context_key(seed) %}
                lag(word_id, {{ loop.index }}, {{ pad }}) over along as {{ column }},
            {% endfor %}
            *,
            row_number() over along as position
        from {{ side }}_tokens
        window along as (partition by unit_id order by place asc)
    ),
{% endfor %}

symbols as materialized (
    select
        {{ ngram_key(seed) }},
        row_number() over () as symbol
    from item_seeds
    where position >= {{ seed }}
    group by all
),

evidence as materialized (
    select * from _lm_evidence
    where is_evidence and span >= 2 * {{ seed }}
),

-- From each seed on, as many more in a row as make up the longest evidence.
{% for side in ['item', 'text'] %}
    {{ side }}_runs as (
        select
            unit_id,
            position,
            list(symbol) over (
                partition by unit_id, stretch order by position asc
                rows between current row and further following  -- noqa: PRS
            ) as symbols
        from (
            select
                *,
                position - row_number() over (partition by unit_id order by position asc) as stretch
            from {{ side }}_seeds
            inner join symbols using ({{ ngram_key(seed) }})
        ) as found
        cross join (
            select coalesce(max(evidence.length) - {{ seed }}, 0) as further from evidence
        ) as longest
    ),
{% endfor %}

sought as materialized (
    select
        item_runs.symbols[:evidence.length - {{ seed - 1 }}] as symbols,
        min(evidence.item) as item
    from item_runs
    inner join evidence
        on item_runs.unit_id = evidence.item
            and item_runs.position = evidence.position - evidence.length + {{ seed }}
    group by all
),

holders as (
    select
        runs.unit_id as document_id,
        min(sought.item) as item
    from text_runs as runs
    cross join (select distinct len(known.symbols) as size from sought as known) as sizes
    inner join sought on runs.symbols[:sizes.size] = sought.symbols
    group by runs.unit_id
)

select
    holders.document_id,
    origins.source,
    origins.source_row,
    holders.item
from holders
inner join selected_origins as origins on holders.document_id = origins.document_id
order by holders.document_id asc
