-- In:  _tokens, as tokens.sql gives them, by name: contexts that each end in a placeholder word.
-- Out: a row per context and word, with its probability. Among them are the _k likeliest that begin
--      with _prefix.
-- A word that no stored n-gram puts after the context ranks as it does among the unigrams. So it
-- is enough to take the words that one does, and the first few unigrams.
create or replace macro {{ storage }}.distribution(_tokens, _k, _prefix) as table
with _lm_questions as materialized (
    select * from {{ storage }}.longest_match(_tokens, '{{ storage }}.ngrams')
),

_lm_suffixes as materialized (
    select
        text_id,
        member_id,
        is_counted and length = n - 1 as is_counted,
        case when length = 0 then member_id else context_ids[length] end as context_id
    from (
        select
            *,
            -- The unigrams are read whole only when their counts are the answer.
            unnest(range(case when is_counted and n = 1 then 0 else 1 end, n)) as length
        from _lm_questions
    ) as questions
),

_lm_followers as materialized (
    select
        suffixes.text_id,
        suffixes.member_id,
        suffixes.is_counted,
        ngrams.n,
        ngrams.word_id,
        ngrams.log10_prob,
        ngrams.raw_count
    from _lm_suffixes as suffixes
    inner join {{ storage }}.ngrams as ngrams on suffixes.context_id = ngrams.context_id
    where ngrams.log10_prob is not null
),

_lm_counts as (
    select
        member_id,
        text_id as context_id,
        n,
        raw_count
    from _lm_followers
    where is_counted
),

_lm_depths as (
    select
        text_id,
        member_id,
        -- With a prefix, the prefix alone narrows the unigrams. Two of them are <s> and <unk>.
        case when _prefix = '' then _k + 2 else 2147483647 end + {{ storage }}.displaced((
            select count(*) from _lm_followers as seen
            where seen.text_id = questions.text_id
        )) as depth
    from _lm_questions as questions
),

_lm_candidates as (
    select
        text_id,
        word_id,
        coalesce(max(case when is_counted then raw_count end), 0) as raw_count,
        max(case when not is_counted then n end) as follower_n,
        arg_max(log10_prob, case when not is_counted then n end) as follower_log10_prob
    from (
        select * from _lm_followers
        union all by name
        select
            depths.text_id,
            vocabulary.word_id
        from _lm_depths as depths
        inner join {{ storage }}.ranked_words('_lm_questions') as vocabulary
            on depths.member_id = vocabulary.member_id and depths.depth >= vocabulary.prob_rank
        where _lmdb.begins_with(vocabulary.word, _prefix)
    ) as words
    group by text_id, word_id
),

_lm_evidence as (
    select
        candidates.*,
        counted.*,
        vocabulary.word,
        coalesce(candidates.follower_log10_prob, vocabulary.log10_prob) as matched_log10_prob,
        coalesce(candidates.follower_n, 1) as matched_n,
        questions.backoffs,
        questions.n
    from _lm_candidates as candidates
    inner join _lm_questions as questions on candidates.text_id = questions.text_id
    inner join {{ storage }}.ranked_words('_lm_questions') as vocabulary
        on questions.member_id = vocabulary.member_id and candidates.word_id = vocabulary.word_id
    left join {{ storage }}.counted_contexts('_lm_counts') as counted
        on candidates.text_id = counted.context_id
    where _lmdb.begins_with(vocabulary.word, _prefix)
)

select * from {{ storage }}.rule('_lm_evidence')
where prob > 0;
