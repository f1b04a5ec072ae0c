-- In:  _lm_slice, sorted n-grams of order $n, whose ids and contexts count within their slices.
-- Adds them to the model's trie.
insert into {{ storage }}.ngrams by name
select
    cast($before as bigint) + id as id,
    $n as n,
    cast($before_contexts as bigint) + context_id as context_id,
    word_id,
    log10_prob,
    log10_backoff,
    raw_count
from _lm_slice
