-- Sums P(w | c) over the whole vocabulary, <unk> included, for some stored contexts of each length.
-- Out: one row: the number of contexts, and the lowest and highest sum.
with sampled as (
    select
        n,
        unnest(arg_min(
            cast([{{ context_key(order) | reverse | join(', ') }}] as integer[]),
            hash({{ ngram_key(order) | join(', ') }}),
            $per_order
        )) as ids
    from {{ storage }}.ngrams
    group by n
),

places as (
    select
        ids,
        generate_subscripts(ids, 1) as place,
        unnest(ids) as word_id
    from (select distinct ids from sampled) as contexts
),

histories as (
    select list(vocabulary.word order by places.place) as history
    from places
    inner join {{ storage }}.vocabulary as vocabulary on places.word_id = vocabulary.word_id
    group by places.ids
    union all
    select cast([] as varchar[]) as history
),

sums as (
    select * from {{ storage }}.masses((select list(history) from histories))
)

select
    count(*) as contexts,
    min(mass) as lowest,
    max(mass) as highest
from sums
