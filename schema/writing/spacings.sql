-- In:  neighbours. Stores the pairs that were mostly spaced otherwise than the rule has it.
--      Ordinary words are all alike, except after a quote: whether that closes shows in the next.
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
        is_spaced,
        count
    from neighbours
    where before <> '<s>'
)

select
    first,
    second,
    2 * sum(case when is_spaced then count else 0 end) > sum(count) as mostly_spaced
from pairs
group by first, second
having mostly_spaced = (
    regexp_matches(coalesce(first, ''), {{ JOINS_RIGHT }})
    or regexp_matches(coalesce(second, ''), {{ JOINS_LEFT }})
);
