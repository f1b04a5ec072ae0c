-- In:  neighbours. Stores how a word is cased in mid-sentence beside the most different words,
--      and any other casing that prevails beside one, twice at least: a captain, Captain Ahab.
insert into {{ storage }}.spellings by name
with tallies as (
    select
        word,
        case when is_first then '<s>' else before_spelling end as before,
        after,
        spelling,
        sum(count) as count
    from neighbours
    where not is_first or before is not null
    group by all
),

usual as (
    select
        word,
        arg_max(spelling, row(company, count, spelling)) as spelling
    from (
        select
            word,
            spelling,
            least(count(before), count(after)) as company,
            sum(count) as count
        from tallies
        where before is distinct from '<s>'
        group by all
    ) as in_mid_sentence
    group by word
),

starts as (
    select coalesce(2 * sum(case when spelling = word then count else 0 end) <= sum(count), true)
        as have_capitals
    from tallies
    where before = '<s>' and _lmdb.capitalised(word) <> word
),

prevailing as (
    select
        tallies.*,
        coalesce(usual.spelling, tallies.word) as elsewhere
    from tallies
    left join usual on tallies.word = usual.word
    qualify row_number() over (
        partition by tallies.word, before, after order by count desc, tallies.spelling desc
    ) = 1
)

select
    word,
    before,
    after,
    spelling
from prevailing
cross join starts
where count > 1 and spelling <> case
    when before = '<s>' and have_capitals then _lmdb.capitalised(elsewhere)
    else elsewhere
end
union all by name
select * from usual
where spelling <> word
union all by name
select '<s>' as before from starts
where not have_capitals;
