-- The chain rule: log10 P(text) = Σ log10 P(w | c).
-- In:  _texts, the name of a relation (text_id, member_id, passage, has_bos, has_eos).
-- Out: a row per text, with its score. All is NULL for a text that is.
create or replace macro {{ storage }}.score_texts(_texts) as table
with _lm_sequences as (select * from {{ tokenizer }}.sequences(_texts)),
_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences')),

_lm_totals as (
    select
        text_id,
        sum(_lmdb.fixed_point(factors.log10_prob)) / 1e7 as log10_prob,
        sum(case when is_oov then 0 else _lmdb.fixed_point(factors.log10_prob) end) / 1e7
            as log10_prob_without_oov,
        count(*) as tokens,
        count(case when is_oov then 1 end) as oov,
        -- Only a text without a word has its one token at position 1.
        case when count(*) = 1 then 0 else max(sentence_id) - (text_id << 32) end as sentences
    from {{ storage }}.factors('_lm_tokens') as factors
    group by text_id
)

select
    texts.text_id,
    case when texts.passage is not null then coalesce(totals.log10_prob, 0) end as log10_prob,
    case when texts.passage is not null then coalesce(totals.tokens, 0) end as tokens,
    case when texts.passage is not null then coalesce(totals.oov, 0) end as oov,
    case when not {{ has_fixed_weight }} then _lmdb.perplexity(totals.log10_prob, totals.tokens) end
        as perplexity,
    totals.log10_prob_without_oov,
    totals.sentences
from query_table(_texts) as texts
left join _lm_totals as totals on texts.text_id = totals.text_id;
