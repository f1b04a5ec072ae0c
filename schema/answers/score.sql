-- The chain rule: log10 P(text) = Σ log10 P(w | c).
{% set run = 32 %}
{% set one_text %}
    (
        select
            cast(0 as bigint) as text_id,
            _lm_text as passage,
            _lm_bos as has_bos,
            _lm_eos as has_eos
        from (
            select
                cast(_text as varchar) as _lm_text,
                cast(_bos as boolean) as _lm_bos,
                cast(_eos as boolean) as _lm_eos
            -- As in prob.sql, this makes a window function an error instead of a wrong answer.
            where true or _text is null
        ) as arguments
        where _lm_bos is not null and _lm_eos is not null
    ) as texts
{% endset %}

create or replace macro {{ storage }}.score(_text, _bos, _eos) as (
    -- Over a column, DuckDB copies what a subquery depends on into each of its rows. So the tokens
    -- are made to depend on a short run of words, and not on a text that may be a whole book.
    -- A CTE at this level would undo that.
    select sum((
        with _lm_sequences as (
            select
                0 as text_id,
                0 as sentence_id,
                _lm_first_asked as first_asked,
                list_filter(string_split(_lm_run, chr(10)), lambda token: token <> '') as words
        )

        select coalesce(sum(_lmdb.steps(log10_prob)), 0)
        from (
            {% include 'answers/steps/factors.sql' %}
        ) as factors
    )) / 1e7
    from (
        select
            least(start, {{ order - 1 }}) as _lm_first_asked,
            array_to_string(words[start - _lm_first_asked + 1:start + {{ run }}], chr(10))
                as _lm_run
        from (
            select
                words,
                unnest(range(first_asked, greatest(len(words), first_asked + 1), {{ run }}))
                    as start
            from (
                {% with texts = one_text %}
                    {% include 'answers/steps/text_sequences.sql' %}
                {% endwith %}
            ) as sequences
        ) as starts
    ) as runs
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
    _lmdb.perplexity({{ 'totals.log10_prob' if smoother.sums_to_one else 'null' }}, totals.tokens)
        as perplexity,
    totals.log10_prob_without_oov,
    totals.sentences
from _lm_texts as texts
left join (
    {% include 'answers/steps/totals.sql' %}
) as totals on texts.text_id = totals.text_id;
