-- How much of each item stands in the text. Matches run across sentence ends within a document.
-- In:  _tokens, _words and _documents of a corpus, and _items (item, sentences), by name.
-- Out: a row per item, with the share of its n-grams that occur (of itself, if it is shorter),
--      its longest match, and the first document that has one so long. The share leaves out the
--      instructions that items have in common (evidence.sql).
-- Short matches are found length by length, each among the survivors of the one before. Those of
-- `seed` words are few, and extended.sql takes them on from there.
create or replace macro _lmdb.overlap_{{ seed }}(
    _tokens, _words, _documents, _items, _n, _exact, _are_characters
) as table
with _lm_arguments as (
    select case when _n >= 1 then _n else error('overlap takes an n of 1 or more.') end as _lm_n
),

_lm_item_words as materialized (select * from _lmdb.item_words(_items, _exact, _are_characters)),
_lm_item_tokens as materialized (select * from _lmdb.item_tokens('_lm_item_words')),
_lm_asked as materialized (select * from _lmdb.seeds_{{ seed }}('_lm_item_tokens', {{ PAD }})),

_lm_text as not materialized (
    select * from _lmdb.text_tokens(_tokens, _words, '_lm_item_tokens', _exact, _are_characters)
),

_lm_found_1 as (select * from _lmdb.seeds_{{ seed }}('_lm_text', -1)),

{% for length in range(2, seed + 1) %}
    _lm_found_{{ length }} as materialized (
        select * from _lm_found_{{ length - 1 }}
        semi join _lm_asked using ({{ ngram_key(length) }})
    ),
{% endfor %}

-- Both sides on one line, the items below 0, with each seed as a symbol.
_lm_places as materialized (
    select
        place,
        document_id,
        min(place) over (partition by {{ ngram_key(seed) }}) as symbol
    from (
        select
            *,
            (unit_id << 32) + position as place,
            unit_id as document_id
        from _lm_found_{{ seed }}
        union all by name
        select
            *,
            position - (unit_id << 32) as place
        from _lm_asked
        semi join _lm_found_{{ seed }} using ({{ ngram_key(seed) }})
    ) as seeds
),

-- Matches, each with the position in the item at which it ends.
_lm_matches as materialized (
    select
        -(place >> 32) as item,
        (place & 4294967295) + length - 1 as position,
        document_id,
        length + {{ seed - 1 }} as length
    from _lmdb.extended('_lm_places')
    {% for length in range(1, seed) %}
        union all
        select
            asked.unit_id as item,
            asked.position,
            found.document_id,
            {{ length }} as length
        from _lm_asked as asked
        inner join (
            select
                {{ ngram_key(length) }},
                min(unit_id) as document_id
            from {{ '_lm_text' if loop.first else '_lm_found_' ~ length }}
            group by all
        ) as found using ({{ ngram_key(length) }})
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

-- An n-gram occurs if one of the matches that start no later reaches its end. No evidence is
-- shorter than 8 words, unless n or the item is.
_lm_covered as (
    select
        item,
        avg(case when reached >= ngram_end then 1 else 0 end) as share
    from (
        select
            *,
            max(match_end) over (partition by item order by start asc) as reached
        from (
            select
                matches.item,
                matches.position - matches.length as start,
                matches.position as match_end
            from _lm_matches as matches
            inner join _lm_sizes as sizes
                on matches.item = sizes.item and matches.length >= least(sizes.span, 8)
            union all by name
            select
                item,
                position - length as start,
                position as ngram_end
            from _lmdb.evidence('_lm_item_words', '_lm_item_tokens', _n)
            where is_evidence
        ) as ranges_and_ngrams
    ) as in_order
    where match_end is null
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
    covered.share,
    case when sizes.tokens is not null then coalesce(longest.length, 0) end as longest_match,
    longest.document_id,
    sources.source,
    sources.source_row
from _lm_sizes as sizes
left join _lm_covered as covered on sizes.item = covered.item
left join _lm_longest as longest on sizes.item = longest.item
left join query_table(_documents) as sources on longest.document_id = sources.document_id
order by sizes.item asc;
