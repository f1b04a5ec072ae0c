-- The chain rule: log10 P(text) = Σ log10 P(w | c).
create or replace macro {{ storage }}.score(_text, _bos, _eos) as (
    with _lm_arguments as (
        select
            cast(_text as varchar) as _lm_text,
            cast(_bos as boolean) as _lm_bos,
            cast(_eos as boolean) as _lm_eos
    ),

    _lm_texts as (
        select
            cast(0 as bigint) as text_id,
            _lm_text as passage,
            _lm_bos as has_bos,
            _lm_eos as has_eos
        from _lm_arguments
    )

    select case when texts.passage is not null then coalesce(totals.log10_prob, 0) end
    from _lm_texts as texts
    left join (
        {% include 'answers/steps/totals.sql' %}
    ) as totals on texts.text_id = totals.text_id
);

-- The scores of the rows of a table or CTE (text_id, passage, has_bos, has_eos), given by name.
create or replace macro {{ storage }}.score_texts(_texts) as table
with _lm_texts as (
    select * from query_table(_texts)
)

select
    texts.text_id,
    case when texts.passage is not null then coalesce(totals.log10_prob, 0) end as log10_prob,
    case when texts.passage is not null then coalesce(totals.tokens, 0) end as tokens,
    case when texts.passage is not null then coalesce(totals.oov, 0) end as oov,
    _lmdb.perplexity(totals.log10_prob, totals.tokens) as perplexity,
    totals.log10_prob_without_oov,
    totals.sentences
from _lm_texts as texts
left join (
    {% include 'answers/steps/totals.sql' %}
) as totals on texts.text_id = totals.text_id;
