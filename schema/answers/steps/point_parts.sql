-- The look-ups of point.sql. _n is the length of the n-gram asked about, and _prev_1, _prev_2, …
-- are the ids of its context, padded.
{% from 'answers/steps/match_columns.sql' import match_columns %}
{% set context = context_key(order) %}
{% set ids = context | map('replace', 'prev', '_prev') | list %}
{% set parameters = (['_n'] + ids) | join(', ') %}
{% set is_successor -%}
    n = _n {%- for column in context %} and {{ column }} = _{{ column }}{% endfor %}
{%- endset %}

-- The longest n-gram whose stored numbers count. A fragment's own order is weighed from counts.
{% macro longest(has_counts) %}{{ '_n - 1' if has_counts else '_n' }}{% endmacro %}

-- Whether an n-gram's context is one or more of the last `words`, which are given nearest first.
-- Only the equality skips rows within a row group; the other conditions skip whole ones.
{% macro after_suffix(words) -%}
    true
    {%- for column in context %}
        {%- set word = words[loop.index0] | default(PAD) %}
        and {{ column }} {{ '= %s' % word if loop.first else 'in (%s, %s)' % (word, PAD) }}
    {%- endfor %}
{%- endmacro %}

-- The stored n-grams of at most `length` words that end in `words`.
{% macro endings(words, length, is_context) -%}
    {% for condition in ['n = 1', 'n > 1 and ' ~ after_suffix(words[1:])] %}
        select
            {{ is_context }} as is_context,
            n,
            log10_prob,
            log10_backoff
        from {{ storage }}.ngrams
        where word_id = {{ words[0] | default(PAD) }} and n <= {{ length }} and {{ condition }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
{%- endmacro %}

-- One row: the weights of the context's suffixes and, given a word, its longest stored n-gram.
{% macro matches(word_id, has_counts) -%}
    select
        {{ match_columns(order) }}
    from (
        {{ endings(ids, longest(has_counts) ~ ' - 1', 'true') }}
        {% if word_id %}
            union all
            {{ endings([word_id] + ids, longest(has_counts), 'false') }}
        {% endif %}
    ) as ngrams
{%- endmacro %}

{% macro successors() -%}
    select
        n,
        raw_count
    from {{ storage }}.ngrams
    where {{ is_successor }}
{%- endmacro %}

{% macro counted() -%}
    with _lm_successors as ({{ successors() }})

    {% with key = ['n'] %}{% include 'answers/steps/counted_contexts.sql' %}{% endwith %}
{%- endmacro %}
