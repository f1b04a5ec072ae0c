-- The members that score each trial. With thousands of labels, all of them could score only a few.
-- So a trial gets its own member, the $nearest that find its tokens likeliest as unigrams, and
-- $drawn of the others by a hash, each of which `stands_for` its share of those others.
-- In:  trials, and a group that never saw them. Out: a row per trial and member.
create or replace temporary table rivals as
with tokens as (select * from {{ storage }}.tokens('trials')),

counted as materialized (
    select
        text_id,
        word_id,
        count(*) as times
    from {{ storage }}.recased('tokens')
    where word_id > {{ UNK }}
    group by all
),

unigrams as (
    select
        context_id as member_id,
        word_id,
        cast(_lmdb.fixed_point(greatest(log10_prob, -99)) as bigint) as fixed_log10
    from {{ storage }}.ngrams
    where n = 1
),

unseen as (
    select * from unigrams
    where word_id = {{ PAD }}
),

-- Most members never saw most words, so only the gains over an unseen word are added up.
gains as (
    select
        counted.text_id,
        seen.member_id,
        sum(counted.times * (seen.fixed_log10 - unseen.fixed_log10)) as fixed_log10
    from counted
    inner join unigrams as seen on counted.word_id = seen.word_id
    inner join unseen on seen.member_id = unseen.member_id
    group by all
),

texts as (
    select
        text_id,
        truths.true_id,
        sum(counted.times) as words
    from counted
    inner join (
        select distinct
            text_id,
            true_id
        from trials
    ) as truths using (text_id)
    group by all
),

shortlists as (
    select
        text_id,
        texts.true_id,
        -- The id breaks ties, so that the choice does not depend on the number of threads.
        arg_max(
            member_id,
            (texts.words * unseen.fixed_log10 + coalesce(gains.fixed_log10, 0))
            * {{ most_labels }} - member_id,
            $nearest
        ) filter (where member_id <> texts.true_id) as nearest
    from texts
    cross join unseen
    left join gains using (text_id, member_id)
    group by all
),

drawn as (
    select
        shortlists.text_id,
        count(*) as candidates,
        arg_min(members.member_id, hash(shortlists.text_id, members.member_id), $drawn) as ids
    from shortlists
    inner join {{ storage }}.members as members
        on
            shortlists.true_id <> members.member_id
            and not list_contains(shortlists.nearest, members.member_id)
    group by all
)

select
    text_id,
    unnest(list_append(nearest, true_id)) as member_id,
    1 as stands_for
from shortlists
union all
select
    text_id,
    unnest(ids) as member_id,
    candidates / len(ids) as stands_for
from drawn
