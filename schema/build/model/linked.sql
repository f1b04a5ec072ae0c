-- In:  `ngrams`, of order n, with a column per word; and `contexts`, the order below, with ids
--      and the columns `key`.
-- Out: the same n-grams, each with the id of its context. That is NULL if the model lacks it.
select
    {{ ngram_key(n, 'ngrams') }},
    contexts.id as context_id,
    cast(ngrams.log10_prob as {{ log_type }}) as log10_prob,
    cast(ngrams.log10_backoff as {{ log_type }}) as log10_backoff,
    ngrams.raw_count
from {{ ngrams }} as ngrams
left join {{ contexts }} as contexts
    on {{ matching('ngrams', context_key(n), 'contexts', key) }}
