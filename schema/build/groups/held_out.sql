-- Holds out a fifth of each member's text: whole documents, or of a member's only document, some
-- sentences. They go by a hash of their words, so that copies stay together, and every member
-- keeps something to train on.
-- In:  member_tokens. Out: a row per sentence that is held out, with the `unit` that it went with.
create or replace temporary table held_out as
with sentences as (
    select * from _lmdb.sentence_codes('member_tokens', 'selected_words')
    inner join document_members using (document_id)
),

units as (
    select
        sentences.* exclude (code),
        members.documents = 1 as is_alone,
        case when is_alone then sentence_id else min(sentence_id) over document end as unit,
        md5(cast(case when is_alone then code else sum(code) over document end as varchar))
            as shuffled
    from sentences
    inner join labels as members on sentences.member_id = members.member_id
    window document as (partition by document_id)
)

-- Hashed again for trials.sql, since the lowest hashes that are held out belong to large members.
select * replace (md5(units.shuffled) as shuffled) from units
qualify dense_rank() over (partition by member_id order by units.shuffled) % 5 = 2
