-- In:  the corpora and the models. Out: a row for each of both.
select
    'corpus' as kind,
    name,
    tokenizer,
    keep_case,
    documents,
    sentences,
    words
from main.corpora
union all by name
select
    'model' as kind,
    name,
    tokenizer,
    keep_case,
    corpus,
    max_order as "order",
    smoothing,
    ngrams,
    is_stale,
    file_bytes
from _lmdb.model_states
order by kind, name
