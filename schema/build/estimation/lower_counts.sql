-- In:  the counts of the order above n, whose oldest word is forgotten here.
-- Out: a row per n-gram, with its raw count and its adjusted count: the number of different
--      words seen before it. Nothing comes before <s>, so there the raw count stands.
--      (Heafield, Pouzyrevsky, Clark and Koehn 2013, "Scalable modified Kneser-Ney")
select
    {{ ngram_key(n) }},
    cast(sum(above.raw_count) as {{ count_type }}) as raw_count,
    case
        when {{ first_word(n) }} = {{ BOS }} then cast(sum(above.raw_count) as {{ count_type }})
        else cast(count(*) as integer)
    end as adjusted_count
from counts_{{ n + 1 }} as above
group by {{ ngram_key(n) }}
