-- In:  a finished model, and its discounts. Adds its row to the catalog.
insert into _lmdb.models by name
select
    $name as name,
    $storage as storage,
    $corpus as corpus,
    $corpus_revisions as corpus_revisions,
    $tokenizer as tokenizer,
    $keep_case as keep_case,
    $tokenizer_digest as tokenizer_digest,
    $max_order as max_order,
    $smoothing as smoothing,
    $options as options,
    $ngrams as ngrams,
    $file_bytes as file_bytes,
    true as is_trie,
    list(list_filter([d1, d2, d3, d4, d5], lambda d: d is not null) order by n)
    filter (where d1 is not null) as discounts,
    coalesce(list(n order by n) filter (where is_fallback), []) as fallback_orders,
    make_timestamp(epoch_us(now())) as created_at
from {{ storage }}.discounts
-- The members of a group each have their own.
where not for_fragments and member_id = {{ ROOT }}
