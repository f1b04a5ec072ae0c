-- Over the `ngrams` found for a question: its longest match, and the weights of its contexts.
{% macro match_columns(order) -%}
    max(case when not is_context then ngrams.n end) as matched_n,
    arg_max(ngrams.log10_prob, case when not is_context then ngrams.n end) as matched_log10_prob,
    cast([
        {% for length in range(1, order) %}
            max(case when is_context and ngrams.n = {{ length }} then ngrams.log10_backoff end),
        {% endfor %}
    ] as decimal(12, 7)[]) as backoffs
{%- endmacro %}
