-- The chain rule: log10 P(text) = Σ log10 P(w | c).
{% set spans = [32768, 1024, 32] %}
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

-- Over a column, DuckDB copies what a subquery depends on into each of its rows. So a text, which
-- may be a whole book, is cut into ever shorter runs of tokens, each level in a subquery that
-- depends only on its own run. A run brings the tokens before it, of which it skips the score.
{% macro runs(level) -%}
    {% set outer = level - 1 %}
    {% if level <= spans | length %}
        select sum(({{ runs(level + 1) }}))
        from (
            select
                least(start, {{ order - 1 }}) as _lm_skipped_{{ level }},
                array_to_string(
                    words[start - _lm_skipped_{{ level }} + 1:start + {{ spans[outer] }}], chr(10)
                ) as _lm_run_{{ level }}
            from (
                select
                    words,
                    unnest(range(skipped, greatest(len(words), skipped + 1), {{ spans[outer] }}))
                        as start
                from ({{ whole_text() if level == 1 else run(outer) }}) as run
            ) as starts
        ) as runs
    {% else %}
        with _lm_sequences as (
            select
                0 as text_id,
                start as sentence_id,
                greatest(skipped - start + 1, cast(words[start] = '<s>' as integer)) as first_asked,
                words[start:after - 1] as words
            from (
                select
                    words,
                    skipped,
                    unnest(cuts[:-2]) as start,
                    unnest(cuts[2:]) as after
                from (
                    select
                        *,
                        list_filter(
                            generate_series(1, len(words) + 1),
                            lambda place: place in (1, len(words) + 1) or words[place] = '<s>'
                        ) as cuts
                    from ({{ run(outer) }}) as run
                ) as cut
            ) as sentences
        )

        select coalesce(sum(_lmdb.steps(log10_prob)), 0)
        from (
            {% include 'answers/steps/factors.sql' %}
        ) as factors
    {% endif %}
{%- endmacro %}

{% macro run(level) -%}
    select
        _lm_skipped_{{ level }} as skipped,
        list_filter(string_split(_lm_run_{{ level }}, chr(10)), lambda token: token <> '') as words
{%- endmacro %}

{% macro whole_text() -%}
    select
        0 as skipped,
        marked[2 - cast(has_bos as integer):len(marked) - 1 + cast(has_eos as integer)] as words
    from (
        select
            has_bos,
            has_eos,
            flatten(list_transform(
                case when len(sentences) = 0 then [[]] else sentences end,
                lambda one_sentence: ['<s>'] || one_sentence || ['</s>']
            )) as marked
        from (
            select
                *,
                {{ tokenizer }}.sentences(passage) as sentences
            from {{ one_text }}
            where passage is not null
        ) as split
    ) as flat
{%- endmacro %}

create or replace macro {{ storage }}.score(_text, _bos, _eos) as ({{ runs(1) }}) / 1e7;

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
