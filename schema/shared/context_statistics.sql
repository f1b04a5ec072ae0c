-- What a smoother needs to know of a context.
-- In:  {{ ngrams }}, counted by its column {{ weight }}.
-- Out: a row per context: c(h•), N1+(h•), N1(h•) and N2(h•) in Chen and Goodman's notation.
select
    {% for column in key %}
        {{ column }},
    {% endfor %}
    cast(sum({{ weight }}) as bigint) as total,
    count(*) as types,
    {% if not smoother.interpolates %}
        min({{ weight }}) as rarest,
    {% endif %}
    count(case when {{ weight }} = 1 then 1 end) as seen_once,
    count(case when {{ weight }} = 2 then 1 end) as seen_twice
from {{ ngrams }}
where {{ weight }} > 0
group by all
