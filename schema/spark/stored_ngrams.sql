-- In:  numbered_<n>. Out: order n of the table `ngrams` of build/model/tables.sql.
select
    cast(id as bigint) as id,
    {{ n }} as n,
    cast(context_id as bigint) as context_id,
    word_id,
    log10_prob,
    log10_backoff,
    cast(raw_count as bigint) as raw_count
from numbered_{{ n }}
order by id
