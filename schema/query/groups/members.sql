-- query/single.sql, for a group.
create or replace macro {{ storage }}.member_id(_label) as (
    select coalesce(members.member_id, error(
        coalesce('No member has the label ' || given._lm_label, 'Name a member with label :=')
        || '. The model''s view `labels` lists them.'
    ))
    from (select _lmdb.label(_label) as _lm_label) as given
    left join {{ storage }}.members as members on given._lm_label = members.label
);

create or replace macro {{ storage }}.ranked_words(_questions) as table
select
    *,
    row_number() over (partition by member_id order by {{ ranking }}) as prob_rank
from (
    select
        unseen.context_id as member_id,
        vocabulary.word,
        vocabulary.word_id,
        coalesce(seen.log10_prob, unseen.log10_prob) as log10_prob
    from (select distinct member_id from query_table(_questions)) as asked
    inner join {{ storage }}.ngrams as unseen
        on unseen.n = 1 and unseen.word_id = {{ PAD }} and asked.member_id = unseen.context_id
    cross join {{ storage }}.vocabulary as vocabulary
    left join {{ storage }}.ngrams as seen
        on seen.n = 1 and asked.member_id = seen.context_id and vocabulary.word_id = seen.word_id
) as words;
