-- In:  neighbours. Stores the pairs that were mostly spaced otherwise than the rule has it.
--      Ordinary words are all alike, except after a quote: whether that closes shows in the next.
--      Also stores each very pair that was always spaced one way, unless its kind implies that.
--      Nothing is implied beside a quote, which may open or close, or by a space within brackets.
insert into {{ storage }}.spacings (first, second, is_spaced)
with signs as (
    select word from model_words
    where not _lmdb.is_wordlike(word) or regexp_matches(word, {{ JOINS_LEFT }})
),

pairs as (
    select
        case when before in (select signs.word from signs) then before end as first,
        case
            when word in (select signs.word from signs) or list_contains({{ PAIRED }}, before)
                then word
        end as second,
        before,
        word,
        is_spaced,
        count
    from neighbours
    where before <> '<s>'
),

kinds as (
    select
        first,
        second,
        2 * sum(case when is_spaced then count else 0 end) > sum(count) as mostly_spaced
    from pairs
    group by first, second
)

select
    first,
    second,
    mostly_spaced
from kinds
where mostly_spaced = (
    regexp_matches(coalesce(first, ''), {{ JOINS_RIGHT }})
    or regexp_matches(coalesce(second, ''), {{ JOINS_LEFT }})
)
union all
select
    pairs.before || ' ' || pairs.word as first,
    null as second,
    bool_and(pairs.is_spaced) as always_spaced
from pairs
inner join kinds
    on pairs.first is not distinct from kinds.first
        and pairs.second is not distinct from kinds.second
group by pairs.before, pairs.word, kinds.mostly_spaced
having always_spaced = bool_or(pairs.is_spaced) and (
    always_spaced <> kinds.mostly_spaced
    or list_has_any({{ PAIRED }}, [pairs.before, pairs.word])
    or (always_spaced and (pairs.before = '(' or pairs.word = ')'))
);
