-- In:  _texts, the name of a relation (text_id, member_id, passage, has_bos, has_eos).
-- Out: a row per factor of the chain rule. `context` is the part of its history that the answer
--      came from: all of it for a model that never backs off, also where that finds nothing.
create or replace macro {{ storage }}.explained(_texts) as table
with _lm_sequences as materialized (
    select * from {{ tokenizer }}.sequences(_texts)
),

_lm_tokens as (
    select * from {{ storage }}.tokens('_lm_sequences')
),

_lm_words as (
    select
        *,
        list(word) over (
            partition by sentence_id order by position asc
            rows between {{ order - 1 }} preceding and current row
        ) as ngram
    from (
        select
            sentence_id,
            generate_subscripts(words, 1) - 1 as position,
            unnest(words) as word
        from _lm_sequences
    ) as words
)

select
    factors.text_id,
    row_number() over (
        partition by factors.text_id order by factors.sentence_id asc, factors.position asc
    ) as position,
    words.word,
    coalesce(array_to_string(
        words.ngram[case when {{ backs_off }} then n - matched_order + 1 else 1 end:n - 1], ' '
    ), '') as context,
    factors.prob,
    factors.log10_prob,
    0 - factors.log10_prob / log10(2) as surprisal_bits,
    factors.matched_order,
    factors.is_oov,
    words.ngram[:-2] as history,
    factors.member_id,
    factors.word_id,
    factors.used_context_id
from {{ storage }}.factors('_lm_tokens') as factors
inner join _lm_words as words
    on factors.sentence_id = words.sentence_id and factors.position = words.position;

-- The same rows, with how often the training text has each context, and the word after it.
-- The empty context comes before every token, and <s> is as common as </s>.
create or replace macro {{ storage }}.explained_with_counts(_texts) as table
select
    factors.* exclude (history, member_id, word_id, used_context_id),
    case
        when {{ is_trained }} and (own.raw_count > 0 or factors.matched_order <= 1)
            then cast(coalesce(own.raw_count, 0) as bigint)
    end as ngram_count,
    cast(case
        when not {{ is_trained }} then null
        when factors.used_context_id = factors.member_id then unigrams.tokens
        when context.n = 1 and context.word_id = {{ BOS }} then unigrams.sentences
        else coalesce(context.raw_count, 0)
    end as bigint) as context_count,
    factors.history
from {{ storage }}.explained(_texts) as factors
left join {{ storage }}.ngrams as own
    on factors.used_context_id = own.context_id and factors.word_id = own.word_id
left join {{ storage }}.ngrams as context on factors.used_context_id = context.id
inner join (
    select
        context_id as member_id,
        sum(raw_count) as tokens,
        sum(case when word_id = {{ EOS }} then raw_count end) as sentences
    from {{ storage }}.ngrams
    where n = 1
    group by context_id
) as unigrams on factors.member_id = unigrams.member_id;
