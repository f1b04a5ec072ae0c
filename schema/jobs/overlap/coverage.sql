-- In:  _documents of a corpus, _item_words (sides.sql), their _evidence (evidence.sql) and their
--      _matches (matches.sql), by name.
-- Out: a row per item, as overlap.sql describes it.
create or replace macro _lmdb.coverage(
    _documents, _item_words, _evidence, _matches, _n
) as table
with _lm_arguments as (
    select case when _n >= 1 then _n else error('overlap takes an n of 1 or more.') end as _lm_n
),

_lm_sizes as (
    select
        item,
        len(words) as tokens,
        least(tokens, _lm_n) as span
    from query_table(_item_words)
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
            from query_table(_matches) as matches
            inner join _lm_sizes as sizes
                on matches.item = sizes.item and matches.length >= least(sizes.span, 8)
            union all by name
            select
                item,
                position - length as start,
                position as ngram_end
            from query_table(_evidence)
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
    from query_table(_matches)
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
