-- How much of each item stands in the text. Matches run across sentence ends within a document.
-- In:  _lm_items (item, passage). Argument: _lm_n.
-- Out: a row per item, with the share of its n-grams that occur (of itself, if it is shorter),
--      its longest match, and the first document that has one so long.
-- Short matches are found length by length, each among the survivors of the one before. Those of
-- `seed` words are rare enough to be paired place by place, and chained into longer ones.
{% import 'jobs/parts.sql' as parts with context %}
with _lm_item_words as materialized (
    select
        item,
        flatten({{ parts.split('sentences', 'passage') }}) as words
    from _lm_items
),

_lm_item_tokens as (
    select
        tokens.item as sentence_id,
        tokens.position,
        coalesce(words.word_id, -1) as word_id
    from (
        select
            item,
            generate_subscripts(words, 1) as position,
            unnest(words) as word
        from _lm_item_words
    ) as tokens
    left join selected_words as words on tokens.word = words.word
),

_lm_asked as materialized (
    {% with tokens = '_lm_item_tokens', order = seed %}
        {% include 'shared/histories.sql' %}
    {% endwith %}
),

-- A document as one long sentence: without the two markers of each, its words count up by one.
_lm_text as not materialized (
    select
        document_id as sentence_id,
        word_id,
        token_id - 2 * selected_tokens.sentence_id as position
    from selected_tokens
    where word_id not in ({{ BOS }}, {{ EOS }})
),

{% for length in range(2, seed + 1) %}
    _lm_found_{{ length }} as materialized (
        select found.*
        {% if loop.first %}
            from (
                {% with tokens = '_lm_text', order = seed, pad = -2 %}
                    {% include 'shared/histories.sql' %}
                {% endwith %}
            ) as found
        {% else %}
            from _lm_found_{{ length - 1 }} as found
        {% endif %}
        semi join _lm_asked using ({{ ngram_key(length) | join(', ') }})
    ),
{% endfor %}

-- Stretches of seeds in a row. Boilerplate that many documents share is kept once.
_lm_stretches as (
    select
        seeds,
        min(document_id) as document_id,
        row_number() over () as stretch
    from (
        select
            document_id,
            list(words order by position) as seeds
        from (
            select
                sentence_id as document_id,
                position,
                [{{ ngram_key(seed) | join(', ') }}] as words,
                position - row_number() over (partition by sentence_id order by position) as run
            from _lm_found_{{ seed }}
        ) as runs
        group by document_id, run
    ) as stretches
    group by seeds
),

_lm_pairs as (
    select
        asked.sentence_id as item,
        asked.position,
        places.document_id,
        places.stretch,
        places.place - asked.position as shift,
        asked.position - row_number() over (
            partition by item, stretch, shift order by asked.position
        ) as run
    from _lm_asked as asked
    inner join (
        select
            stretch,
            document_id,
            generate_subscripts(seeds, 1) as place,
            unnest(seeds) as words
        from _lm_stretches
    ) as places on [asked.{{ ngram_key(seed) | join(', asked.') }}] = places.words
),

-- A row for each match that ends at a position of an item.
_lm_matches as (
    select
        item,
        position,
        document_id,
        {{ seed }} + position - min(position) over (partition by item, stretch, shift, run)
            as length
    from _lm_pairs
    {% for length in range(1, seed) %}
        union all
        select
            asked.sentence_id as item,
            asked.position,
            found.document_id,
            {{ length }} as length
        from _lm_asked as asked
        inner join (
            select
                {{ ngram_key(length) | join(', ') }},
                min(sentence_id) as document_id
            from {{ '_lm_text' if loop.first else '_lm_found_' ~ length }}
            group by all
        ) as found using ({{ ngram_key(length) | join(', ') }})
    {% endfor %}
),

_lm_sizes as (
    select
        item,
        len(words) as tokens,
        least(tokens, _lm_n) as span
    from _lm_item_words
    cross join _lm_arguments
),

_lm_totals as (
    select
        sizes.item,
        sizes.tokens,
        case
            when sizes.tokens > 0
                then count(distinct case
                    when matches.length >= sizes.span then matches.position
                end) / (sizes.tokens - sizes.span + 1)
        end as share,
        case when sizes.tokens is not null then coalesce(max(matches.length), 0) end
            as longest_match,
        arg_max(matches.document_id, (matches.length << 40) - matches.document_id) as document_id
    from _lm_sizes as sizes
    left join _lm_matches as matches on sizes.item = matches.item
    group by sizes.item, sizes.tokens, sizes.span
)

select
    totals.*,
    sources.source,
    sources.source_row
from _lm_totals as totals
left join selected_sources as sources on totals.document_id = sources.document_id
order by totals.item
