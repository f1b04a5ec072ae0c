-- Which n-grams of the items are evidence of a leak. filtering/exclusion.py has the same rule.
-- In:  _item_words and _item_tokens, by name.
-- Out: a row per n-gram of an item (or for the whole of a shorter item), with the `position` at
--      which it ends, and `is_evidence`.
-- An n-gram of 8 words or more is an instruction if 10 different items have it, or half of them
-- and at least 3. An item's own words are those in no instruction. Evidence needs 8 of them, or as
-- many as the item offers. An item without any keeps the n-grams that the fewest others share.
create or replace macro _lmdb.evidence(_item_words, _item_tokens, _n) as table
with _lm_spans as materialized (
    select
        item,
        len(words) as size,
        least(size, ngram_length) as span,
        min(item) over (partition by words) as original
    from query_table(_item_words)
    cross join (select _n as ngram_length) as arguments
    where len(words) > 0
),

_lm_runs as (
    select
        spans.item,
        spans.original,
        spans.span,
        tokens.place as position,
        list(tokens.word_id) over (
            partition by spans.item order by tokens.place asc
            rows between  -- noqa: PRS
            case when tokens.place >= spans.span then spans.span - 1 else 0 end preceding
            and current row
        ) as ngram
    from query_table(_item_tokens) as tokens
    inner join _lm_spans as spans on tokens.owner = spans.item
),

_lm_counted as (
    select
        * exclude (ngram),
        case when position >= span then count(distinct original) over (partition by ngram) end
            as sharers,
        span >= 8 and sharers >= (
            select greatest(3, least(10, count(distinct every_item.original) / 2))
            from _lm_spans as every_item
        ) as is_instruction
    from _lm_runs
),

_lm_marked as (
    select
        *,
        count(case when is_instruction then 1 end) over (
            partition by item order by position asc
            rows between current row and span - 1 following  -- noqa: PRS
        ) = 0 as is_own
    from _lm_counted
),

_lm_weighed as (
    select
        *,
        count(case when is_own then 1 end) over (
            partition by item order by position asc
            rows between span - 1 preceding and current row  -- noqa: PRS
        ) as own_words
    from _lm_marked
)

select
    item,
    position,
    case
        when max(own_words) over whole = 0 then sharers = min(sharers) over whole
        else own_words >= least(8, max(own_words) over whole)
    end as is_evidence
from _lm_weighed
where position >= span
window whole as (partition by item);
