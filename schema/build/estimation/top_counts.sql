-- In:  histories.
-- Out: a row per n-gram of the model's order, with its count. Those cut short by <s> are padded.
select
    {{ ngram_key(order) }},
    cast({{ count }} as {{ count_type }}) as raw_count
from histories
group by all
