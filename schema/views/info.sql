-- In:  the views corpora and models. Out: a row for each of both.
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
    "order",
    smoothing,
    ngrams,
    is_stale
from main.models
order by kind, name
