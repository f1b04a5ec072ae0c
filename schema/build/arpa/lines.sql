-- In:  exported. Out: the lines of order n whose first word is in a range, sorted in the order
--      of the unigrams, as the strictest readers require.
{% set columns = ngram_key(n) | reverse | list %}
select
    concat(
        case
            -- As lmplz writes it. Recipes copy this line as </s>, where -99 would be scored.
            when {{ n }} = 1 and ngrams.word_id = {{ BOS }} then '0'
            -- KenLM refuses a probability above 1, which some toolkits write by rounding.
            when ngrams.log10_prob > 0 then '0'
            when ngrams.log10_prob <= {{ IMPOSSIBLE }} then '-inf'
            else cast(ngrams.log10_prob as varchar)
        end,
        {% for column in columns %}
            {{ 'chr(9)' if loop.first else "' '" }}, {{ column }}_words.word,
        {% endfor %}
        case
            when {{ n }} = {{ order }} then ''
            -- KenLM refuses an infinite weight. -99 is ARPA's usual logarithm of 0.
            when ngrams.log10_backoff <= {{ IMPOSSIBLE }} then chr(9) || '-99'
            else chr(9) || ngrams.log10_backoff
        end,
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
