-- How much of each item stands in the text. Matches run across sentence ends within a document.
-- In:  _tokens, _words and _documents of a corpus, and _items (item, sentences), by name.
-- Out: a row per item, with the share of its n-grams that occur (of itself, if it is shorter),
--      its longest match, and the first document that has one so long.
-- Short matches are found length by length, each among the survivors of the one before. Those of
-- `seed` words or more are found by their two ends, so repetitive text costs no square of its size.
create or replace macro _lmdb.overlap_{{ seed }}(_tokens, _words, _documents, _items, _n) as table
with _lm_arguments as (
    select case when _n >= 1 then _n else error('overlap takes an n of 1 or more.') end as _lm_n
),

_lm_item_words as materialized (
    select
        item,
        flatten(sentences) as words
    from query_table(_items)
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
    left join query_table(_words) as words on tokens.word = words.word
),

_lm_asked as materialized (select * from _lmdb.seeds_{{ seed }}('_lm_item_tokens', {{ PAD }})),

-- A document as one long sentence: without the two markers of each, its words count up by one.
_lm_text as not materialized (
    select
        document_id as sentence_id,
        word_id,
        token_id - 2 * tokens.sentence_id as position
    from query_table(_tokens) as tokens
    where word_id not in ({{ BOS }}, {{ EOS }})
),

_lm_found_1 as (select * from _lmdb.seeds_{{ seed }}('_lm_text', -2)),

{% for length in range(2, seed + 1) %}
    _lm_found_{{ length }} as materialized (
        select * from _lm_found_{{ length - 1 }}
        semi join _lm_asked using ({{ ngram_key(length) }})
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
                [{{ ngram_key(seed) }}] as words,
                position - row_number() over (partition by sentence_id order by position) as run
            from _lm_found_{{ seed }}
        ) as runs
        group by document_id, run
    ) as stretches
    group by seeds
),

_lm_places as materialized (
    select
        stretch as owner,
        document_id,
        generate_subscripts(seeds, 1) as position,
        unnest(seeds) as words
    from _lm_stretches
),

_lm_asked_places as (
    select seeds.*
    from (
        select
            sentence_id as owner,
            position,
            [{{ ngram_key(seed) }}] as words
        from _lm_asked
    ) as seeds
    semi join _lm_places using (words)
),

-- A match starts where equal seeds have different words before them, and ends likewise.
_lm_edges as (
    select
        asked.is_start,
        places.owner as stretch,
        places.document_id,
        places.position as place,
        unnest(asked.occurrences, recursive := true)  -- noqa: AL03
    from (
        select
            words,
            is_start,
            neighbour,
            list(struct_pack(item := owner, position)) as occurrences
        from _lmdb.sides('_lm_asked_places', -3)
        group by words, is_start, neighbour
    ) as asked
    inner join _lmdb.sides('_lm_places', -4) as places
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
                {{ ngram_key(length) }},
                min(sentence_id) as document_id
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
left join query_table(_documents) as sources on longest.document_id = sources.document_id
order by sizes.item;
