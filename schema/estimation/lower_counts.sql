-- Counts order {{ n }} from the order above, by forgetting the oldest word.
-- Out: a row per n-gram, with its raw count and its adjusted count: the number of different
--      words seen before it. Nothing comes before <s>, so there the raw count stands.
--      (Heafield, Pouzyrevsky, Clark and Koehn 2013, "Scalable modified Kneser-Ney")
select
    {% for column in ngram_key(n) %}
        {{ column }},
    {% endfor %}
    cast(sum(above.raw_count) as {{ count_type }}) as raw_count,
    case
        when {{ ngram_key(n) | last }} = {{ BOS }}
            then cast(sum(above.raw_count) as {{ count_type }})
        else cast(count(*) as integer)
    end as adjusted_count
from counts_{{ n + 1 }} as above
group by {{ ngram_key(n) | join(', ') }}
