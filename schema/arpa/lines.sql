-- Out: the lines of order n whose first word is in a range, sorted in the order
--      of the unigrams, as the strictest readers require.
{% set columns = ngram_key(n) | reverse | list %}
{% macro number(value) %}
    case when {{ value }} <= {{ IMPOSSIBLE }} then '-inf' else cast({{ value }} as varchar) end
{% endmacro %}
select
    concat(
        {{ number('ngrams.log10_prob') }},
        {% for column in columns %}
            {{ 'chr(9)' if loop.first else "' '" }}, {{ column }}_words.word,
        {% endfor %}
        {% if n < order %}
            chr(9), {{ number('ngrams.log10_backoff') }},
        {% endif %}
        chr(10)
    ) as line
from (
    select * from exported
    where n = {{ n }} and {{ columns[0] }} between $low and $high
) as ngrams
{% for column in columns %}
    left join {{ storage }}.vocabulary as {{ column }}_words
        on ngrams.{{ column }} = {{ column }}_words.word_id
{% endfor %}
order by ngrams.{{ columns | join(', ngrams.') }}
