-- How much of each item stands in the text. Matches run across sentence ends within a document.
-- In:  _lm_items (item, passage). Argument: _lm_n.
-- Out: a row per item, with the share of its n-grams that occur (of itself, if it is shorter),
--      its longest match, and the first document that has one so long.
-- Short matches are found length by length, each among the survivors of the one before. Those of
-- `seed` words or more are found by their two ends, so repetitive text costs no square of its size.
{% import 'jobs/parts.sql' as parts with context %}
{# Two rows for each seed, with the word before it and the word after it, or else `nothing`. #}
{% macro sides(seeds, owner, nothing) -%}
    select
        *,
        unnest([true, false]) as is_start,
        unnest([word_before, word_after]) as neighbour
    from (
        select
            *,
            case
                when lag(position) over along = position - 1 then lag(words[{{ seed }}]) over along
                else {{ nothing }}
            end as word_before,
            case
                when lead(position) over along = position + 1 then lead(words[1]) over along
                else {{ nothing }}
            end as word_after
        from {{ seeds }}
        window along as (partition by {{ owner }} order by position)
    ) as neighbours
{%- endmacro %}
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

_lm_places as materialized (
    select
        stretch,
        document_id,
        generate_subscripts(seeds, 1) as position,
        unnest(seeds) as words
    from _lm_stretches
),

_lm_asked_places as (
    select seeds.*
    from (
        select
            sentence_id as item,
            position,
            [{{ ngram_key(seed) | join(', ') }}] as words
        from _lm_asked
    ) as seeds
    semi join _lm_places using (words)
),

-- A match starts where equal seeds have different words before them, and ends likewise.
_lm_edges as (
    select
        asked.is_start,
        places.stretch,
        places.document_id,
        places.position as place,
        unnest(asked.occurrences, recursive := true)  -- noqa: AL03
    from (
        select
            words,
            is_start,
            neighbour,
            list(struct_pack(item, position)) as occurrences
        from ({{ sides('_lm_asked_places', 'item', -3) }}) as sides
        group by words, is_start, neighbour
    ) as asked
    inner join ({{ sides('_lm_places', 'stretch', -4) }}) as places
        on
            asked.words = places.words
            and asked.is_start = places.is_start
            and asked.neighbour <> places.neighbour
),

-- Matches, each with the position in the item at which it ends.
_lm_matches as materialized (
    select
        item,
        position,
        document_id,
        {{ seed }} + position - lag(position) over (
            partition by item, stretch, place - position order by position asc, is_start desc
        ) as length
    from _lm_edges
    qualify not is_start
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

-- The n-grams that end at positions `first` to `position` occur. Those ranges may overlap.
_lm_covered as (
    select
        item,
        sum(greatest(0, position - greatest(first - 1, reached))) as ngrams
    from (
        select
            matches.item,
            matches.position,
            matches.position - matches.length + sizes.span as first,
            max(matches.position) over (
                partition by matches.item
                order by matches.position - matches.length
                rows between unbounded preceding and 1 preceding
            ) as reached
        from _lm_matches as matches
        inner join _lm_sizes as sizes on matches.item = sizes.item and matches.length >= sizes.span
    ) as ranges
    group by item
),

_lm_longest as (
    select
        item,
        max(length) as length,
        arg_max(document_id, (length << 40) - document_id) as document_id
    from _lm_matches
    group by item
)

select
    sizes.item,
    sizes.tokens,
    case
        when sizes.tokens > 0 then coalesce(covered.ngrams, 0) / (sizes.tokens - sizes.span + 1)
    end as share,
    case when sizes.tokens is not null then coalesce(longest.length, 0) end as longest_match,
    longest.document_id,
    sources.source,
    sources.source_row
from _lm_sizes as sizes
left join _lm_covered as covered on sizes.item = covered.item
left join _lm_longest as longest on sizes.item = longest.item
left join selected_sources as sources on longest.document_id = sources.document_id
order by sizes.item
