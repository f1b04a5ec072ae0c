-- In:  fields_<n>: a row per line of order n that is not blank, with its `width` in fields, its
--      numbers and its words. Above order 1 those are ids, and NULL for one that is unknown.
-- Out: the same rows, each with what is wrong with it.
create temporary view parsed_{{ n }} as
select
    * exclude (width, stated_prob, stated_backoff),
    greatest(stated_prob, {{ IMPOSSIBLE }}) as log10_prob,
    greatest(stated_backoff, {{ IMPOSSIBLE }}) as log10_backoff,
    case
        when width not in ({{ n + 1 }}, {{ n + 2 }})
            then 'is no {{ n }}-gram: that is a number, its words and perhaps a weight'
        when stated_prob is null or isnan(stated_prob) then 'does not begin with a number'
        when stated_prob > 0.1 then 'has a log probability well above 0'
        when stated_backoff is null or not stated_backoff < 1000
            then 'has a word too many, or a back-off weight that is no usable number'
        {% for column in ngram_key(n) | reverse %}
            when {{ column }} is null
                then 'has a word, number {{ loop.index }}, that is not among the 1-grams'
        {% endfor %}
    end as fault
from fields_{{ n }}
