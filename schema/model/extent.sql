-- In:  the $trie of a model, by name, up to the id $most. Out: one row, to size its arrays.
select
    max(id) as last_id,
    coalesce(max(case when n < $order then id end), 0) as last_context,
    greatest(-min(log10_prob), -min(log10_backoff), max(log10_backoff)) as extreme
from query_table($trie)
where id <= $most
