-- The longest match from each place of the items, in time n log n however the text repeats itself.
-- In:  _places (place, symbol, document_id), by name: rows of symbols, with gaps between them.
--      Those of the items have no document. Each symbol occurs on both sides. A later document
--      has higher places.
-- Out: a row per place of an item, with the `length` of its match and the first document with one.
create or replace macro _lmdb.extended(_places) as table
-- Upwards: the blocks of 1, 2, 4, … symbols that both sides have. Equal blocks have the same name.
-- (Karp, Miller and Rosenberg 1972)
with recursive _lm_blocks as (
    select
        cast(1 as bigint) as size,
        place,
        document_id is null as is_item,
        symbol as name
    from query_table(_places)
    union all
    select
        2 * size as size,
        place,
        is_item,
        min(place) over alike as name
    from (
        select
            size,
            is_item,
            place - half * size as place,
            max(case when half = 0 then name end) as first_name,
            max(case when half = 1 then name end) as second_name
        from (select *, unnest([0, 1]) as half from _lm_blocks) as halves  -- noqa: LT09
        group by all
        having count(*) = 2
    ) as pairs
    window alike as (partition by first_name, second_name)
    qualify bool_or(is_item) over alike and not bool_and(is_item) over alike
),

-- Downwards: the rows of a `party` have matched each other from their `start` up to their `place`.
-- Those that have the same block next go on as a new party, if they are from both sides. The first
-- document among them also stays behind: for a shorter block, it speaks for them all.
_lm_steps as (
    select
        (select max(_lm_blocks.size) from _lm_blocks) as size,
        cast(0 as bigint) as party,
        place as start,
        place,
        document_id
    from query_table(_places)
    union all
    select
        size // 2 as size,
        case when moves then leader * 32 + bit_count(size - 1) else party end as party,
        start,
        case when moves then place + size else place end as place,
        document_id
    from (
        select
            *,
            unnest(case
                when leader is null or first_start is null then [false]
                when first_start = start then [true, false]
                else [true]
            end) as moves
        from (
            select
                steps.*,
                min(case when blocks.is_item then steps.start end) over alike as leader,
                min(case when not blocks.is_item then steps.start end) over alike as first_start
            from _lm_steps as steps
            left join _lm_blocks as blocks
                on steps.size = blocks.size and steps.place = blocks.place
            where steps.size > 0
            window alike as (partition by steps.party, blocks.name)
        ) as met
    ) as choices
)

select
    start as place,
    place - start as length,
    min(document_id) over (partition by party) as document_id
from _lm_steps
where size = 0
qualify _lm_steps.document_id is null;
