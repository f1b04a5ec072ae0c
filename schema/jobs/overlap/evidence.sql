-- Which n-grams of the items are evidence of a leak. jobs/filter_exclusion.py has the same rule.
-- In:  _item_words and _item_tokens, by name.
-- Out: a row per n-gram of an item (or for the whole of a shorter item), with the `position` at
--      which it ends, its `length` in tokens, and `is_evidence`.
-- Text is measured in halves of a word (words.sql). An n-gram is the shortest run up to a position
-- that has `span` halves: those of n words, or of the whole item.
-- An n-gram of 8 words or more is an instruction if 10 different items have it, or half of them
-- and at least 3. An item's own words are those in no instruction. A remainder is 8 or more of them
-- in a row, and counts as a whole item does. In an item without one, evidence needs 8 own words, or
-- as many as the item offers. An item without any keeps the n-grams that the fewest others share.
create or replace macro _lmdb.evidence(_item_words, _item_tokens, _n) as table
with _lm_originals as materialized (
    select
        item,
        min(item) over (partition by words) as original
    from query_table(_item_words)
    where len(words) > 0
),

_lm_measured as (
    select
        originals.item,
        originals.original,
        tokens.word_id,
        tokens.halves,
        tokens.place as position,
        cast(sum(tokens.halves) over so_far as bigint) as reach,
        least(cast(sum(tokens.halves) over whole as bigint), 2 * arguments.ngram_words) as span
    from query_table(_item_tokens) as tokens
    inner join _lm_originals as originals on tokens.unit_id = originals.item
    cross join (select cast(_n as bigint) as ngram_words) as arguments
    window
        whole as (partition by tokens.unit_id),
        so_far as (partition by tokens.unit_id order by tokens.place asc)
),

_lm_lengths as (
    select
        *,
        count(*) over (
            partition by item order by reach asc
            range between span - 1 preceding and current row  -- noqa: PRS
        ) as ngram_length
    from _lm_measured
),

_lm_runs as (
    select
        *,
        list(word_id) over (
            partition by item order by reach asc
            rows between  -- noqa: PRS
            case when reach >= span then ngram_length - 1 else 0 end preceding
            and current row
        ) as ngram
    from _lm_lengths
),

_lm_counted as (
    select
        * exclude (ngram),
        case when reach >= span then count(distinct original) over (partition by ngram) end
            as sharers,
        span >= 2 * 8 and sharers >= (
            select greatest(3, least(10, count(distinct every_item.original) / cast(2 as double)))
            from _lm_originals as every_item
        ) as is_instruction
    from _lm_runs
),

_lm_marked as (
    select
        *,
        count(case when is_instruction then 1 end) over (
            partition by item order by reach asc
            range between current row and span - 1 following  -- noqa: PRS
        ) = 0 as is_own,
        case when is_own then halves else 0 end as own_halves
    from _lm_counted
),

-- Own words in a row have the same `stretch`.
_lm_weighed as (
    select
        *,
        sum(own_halves) over (
            partition by item order by reach asc
            rows between ngram_length - 1 preceding and current row  -- noqa: PRS
        ) as own_in_ngram,
        count(case when not is_own then 1 end) over (partition by item order by reach asc)
            as stretch
    from _lm_marked
),

_lm_stretches as (
    select
        *,
        sum(own_halves) over (partition by item, stretch) as own_in_stretch,
        sum(own_halves) over so_far as own_so_far,
        count(case when is_own then 1 end) over so_far as length_so_far
    from _lm_weighed
    window so_far as (partition by item, stretch order by reach asc)
),

_lm_rated as (
    select
        *,
        max(own_in_stretch) over whole >= 2 * 8 as has_remainder,
        max(case when reach >= span then own_in_ngram end) over whole as most_own,
        case
            when has_remainder
                then own_in_stretch >= 2 * 8 and own_so_far >= least(span, own_in_stretch)
            when reach < span then false
            when most_own = 0 then sharers = min(sharers) over whole
            else own_in_ngram >= least(2 * 8, span, most_own)
        end as is_evidence
    from _lm_stretches
    window whole as (partition by item)
)

select
    item,
    position,
    span,
    is_evidence,
    case when has_remainder then least(ngram_length, length_so_far) else ngram_length end as length
from _lm_rated
where reach >= span or is_evidence;
