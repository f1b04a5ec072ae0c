-- Sums P(w | c) over the whole vocabulary, <unk> included, for some stored contexts of each length.
-- In:  a model's tables. Out: one row: the number of contexts, and the lowest and highest sum.
with recursive sampled as (
    select unnest(arg_min(context_id, hash(id), $per_order)) as id
    from {{ storage }}.ngrams
    where n > 0
    group by n
),

-- From each context up to the root, collecting its words.
climbed as (
    select distinct
        id,
        cast([] as varchar[]) as history
    from sampled
    union all
    select
        ngrams.context_id as id,
        [vocabulary.word] || climbed.history as history
    from climbed
    inner join {{ storage }}.ngrams as ngrams on climbed.id = ngrams.id and ngrams.n > 0
    inner join {{ storage }}.vocabulary as vocabulary on ngrams.word_id = vocabulary.word_id
    where len(climbed.history) < {{ order }}
),

contexts as (
    select
        row_number() over (order by id, history) as text_id,
        id as member_id,
        [history] as sentences,
        '</s>' as asked_word
    from climbed
    where id in (
        select context_id from {{ storage }}.ngrams
        where n = 1
    )
),

sequences as (select * from {{ storage }}.questions('contexts')),
tokens as (select * from {{ storage }}.tokens('sequences')),

sums as (
    select sum(prob) as mass
    from {{ storage }}.distribution('tokens', cast(2147483647 as bigint), '')
    group by text_id
)

select
    count(*) as contexts,
    min(mass) as lowest,
    max(mass) as highest
from sums
