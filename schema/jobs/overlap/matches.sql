-- Short matches are found length by length, those of more than three words among the survivors of
-- three. Those of `seed` words are few, and extended.sql takes them on from there.

-- In:  _tokens and _words of a corpus, and _item_tokens with their _item_seeds, by name.
-- Out: two kinds of rows. One is a place, on either side, of a seed that both sides have, with its
--      `symbol`. The other is the longest match shorter than a seed that ends at a word of an item.
create or replace macro _lmdb.short_matches_{{ seed }}(
    _tokens, _words, _item_tokens, _item_seeds, _exact, _are_characters
) as table
with _lm_asked as not materialized (select * from query_table(_item_seeds)),

_lm_text as not materialized (
    select * from _lmdb.text_tokens(_tokens, _words, _item_tokens, _exact, _are_characters)
),

_lm_found_1 as (select * from _lmdb.seeds_{{ seed }}('_lm_text', -1)),

{% for length in range(2, seed + 1) %}
    _lm_found_{{ length }} as {{ 'not' if length > 3 }} materialized (
        select * from _lm_found_{{ [length - 1, 3] | min }}
        semi join (select distinct {{ ngram_key(length) }} from _lm_asked) as asked
            using ({{ ngram_key(length) }})
    ),
{% endfor %}

-- Both sides on one line, the items below 0, with each seed as a symbol.
_lm_places as (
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
        semi join (select distinct {{ ngram_key(seed) }} from _lm_found_{{ seed }}) as found
            using ({{ ngram_key(seed) }})
    ) as seeds
)

select * from _lm_places
union all by name
select
    asked.unit_id as item,
    asked.position,
    coalesce(
        {% for length in range(seed - 1, 0, -1) %}
            found_{{ length }}.document_id{{ between(loop, ',') }}
        {% endfor %}
    ) as document_id,
    case
        {% for length in range(seed - 1, 0, -1) %}
            when found_{{ length }}.document_id is not null then {{ length }}
        {% endfor %}
    end as length
from _lm_asked as asked
{% for length in range(1, seed) %}
    left join (
        select
            {{ ngram_key(length) }},
            min(unit_id) as document_id
        from {{ '_lm_text' if loop.first else '_lm_found_' ~ length }}
        group by all
    ) as found_{{ length }}
        on {{ matching('asked', ngram_key(length), 'found_' ~ length, ngram_key(length)) }}
{% endfor %}
where found_1.document_id is not null;

-- In:  those rows, by name. Out: a row per match, with the position in the item at which it ends.
create or replace macro _lmdb.matches_{{ seed }}(_short_matches) as table
with _lm_places as not materialized (
    select * from query_table(_short_matches)
    where symbol is not null
)

select
    -(place >> 32) as item,
    (place & 4294967295) + length - 1 as position,
    document_id,
    length + {{ seed - 1 }} as length
from _lmdb.extended('_lm_places')
union all by name
select * exclude (place, symbol) from query_table(_short_matches)
where symbol is null;
