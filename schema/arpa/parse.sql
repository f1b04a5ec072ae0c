-- In:  _lm_lines (line_number, line): lines of the section of order n.
-- Out: a row per line that is not blank, with its words and numbers, or with what is wrong with it.
with split as (
    select
        line_number,
        list_filter(string_split(replace(line, chr(9), ' '), ' '), lambda part: part <> '')
            as fields
    from _lm_lines
),

numbers as (
    select
        line_number,
        {% for column in ngram_key(n) %}
            fields[{{ n + 2 - loop.index }}] as {{ column }}_word,
        {% endfor %}
        len(fields) as width,
        try_cast(fields[1] as double) as stated_prob,
        try_cast(coalesce(fields[{{ n + 2 }}], '0') as double) as stated_backoff
    from split
    where len(fields) > 0
)

select
    * exclude (width, stated_prob, stated_backoff),
    greatest(stated_prob, {{ IMPOSSIBLE }}) as log10_prob,
    greatest(stated_backoff, {{ IMPOSSIBLE }}) as log10_backoff,
    case
        when width not in ({{ n + 1 }}, {{ n + 2 }})
            then 'has not the fields of a {{ n }}-gram: a number, its words and perhaps a weight'
        when stated_prob is null or isnan(stated_prob) then 'does not begin with a number'
        when stated_prob > 0.1 then 'has a log probability well above 0'
        when stated_backoff is null or not stated_backoff < 1000
            then 'has a word too many, or a back-off weight that is no usable number'
    end as fault
from numbers
