-- In:  counts_1 and model_members.
-- Out: build/estimation/unigrams.sql for each member of a group. The words that a member never saw
--      all have the same numbers, so one row, of the word PAD, stands for them. Markers keep their
--      own.
select
    coalesce(always.member_id, counts.member_id) as member_id,
    coalesce(always.word_id, counts.word_id) as word_id,
    coalesce(counts.raw_count, 0) as raw_count,
    coalesce(counts.{{ weight }}, 0) as weight
from (
    select
        member_id,
        unnest([{{ PAD }}, {{ BOS }}, {{ EOS }}, {{ UNK }}]) as word_id
    from model_members
) as always
full join counts_1 as counts
    on always.member_id = counts.member_id and always.word_id = counts.word_id
