-- The look-up: the factors of the chain rule.
-- In:  _tokens, as tokens.sql gives them, by name.
-- Out: a row per token that is asked about, with P(word | context) by the rule of its family.
create or replace macro {{ storage }}.factors(_tokens) as table
with _lm_matches as materialized (
    select
        * exclude (context_ids),
        -- The context whose counts give the answer, if any do.
        case when not is_counted then null when n = 1 then member_id else context_ids[n - 1] end
            as context_id,
        case when matched_n > 1 then context_ids[matched_n - 1] else member_id end
            as matched_context_id
    from {{ storage }}.longest_match(_tokens, '{{ storage }}.ngrams')
),

-- The count is made to depend on both sides of the join. Otherwise DuckDB 2 sums the contexts
-- of the whole model first, and joins afterwards.
_lm_followers as materialized (
    select
        contexts.member_id,
        ngrams.n,
        ngrams.context_id,
        ngrams.word_id,
        ngrams.raw_count * sign(contexts.questions) as raw_count
    from {{ storage }}.ngrams as ngrams
    inner join (
        select
            member_id,
            context_id,
            count(*) as questions
        from _lm_matches
        where context_id is not null
        group by all
    ) as contexts on ngrams.context_id = contexts.context_id
),

_lm_evidence as (
    select
        matches.*,
        counted.* exclude (context_id),
        coalesce(own.raw_count, 0) as raw_count
    from _lm_matches as matches
    left join {{ storage }}.counted_contexts('_lm_followers') as counted
        on matches.context_id = counted.context_id
    left join _lm_followers as own
        on matches.context_id = own.context_id and matches.word_id = own.word_id
)

select
    text_id,
    member_id,
    sentence_id,
    position,
    n,
    prob,
    log10_prob,
    matched_order,
    word_id = {{ UNK }} as is_oov,
    word_id,
    case
        when not {{ backs_off }} or (is_counted and matched_order = n) then context_id
        else matched_context_id
    end as used_context_id
from {{ storage }}.rule('_lm_evidence');
