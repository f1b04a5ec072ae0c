-- In:  _lm_texts (text_id, passage, has_bos, has_eos).
-- Out: a row per text that has a token: log10 P(text), the sum of log10 P(w | c) over its tokens.
with _lm_sequences as (
    {% include 'answers/steps/text_sequences.sql' %}
),

_lm_factors as (
    select
        *,
        _lmdb.steps(log10_prob) as steps
    from (
        {% include 'answers/steps/factors.sql' %}
    ) as factors
)

select
    text_id,
    sum(steps) / 1e7 as log10_prob,
    sum(case when is_oov then 0 else steps end) / 1e7 as log10_prob_without_oov,
    count(*) as tokens,
    count(case when is_oov then 1 end) as oov,
    -- Only a text without a word has its one token at position 1.
    case when count(*) = 1 then 0 else max(sentence_id) - (text_id << 32) end as sentences
from _lm_factors
group by text_id
