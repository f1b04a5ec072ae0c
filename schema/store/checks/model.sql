-- Out: a row per claim about the tables of one model, with the number of rows that break it.
with recorded as (
    select
        generate_subscripts(ngrams, 1) as n,
        unnest(ngrams) as size
    from _lmdb.models
    where name = $name
),

stored as (
    select
        n,
        count(case when word_id <> {{ PAD }} then log10_prob end) as size,
        count(*) as places,
        min(id) as first_id,
        max(id) as last_id,
        min(context_id) as first_context_id,
        max(context_id) as last_context_id
    from {{ storage }}.ngrams
    group by n
)

select
    'orders have as many n-grams as recorded' as claim,
    count(*) as faults
from recorded
full join stored using (n)
where n > 0 and recorded.size is distinct from coalesce(stored.size, 0)
union all
select
    'orders are numbered without a gap, and point to the order below' as claim,
    count(*) as faults
from stored
left join stored as below on stored.n = below.n + 1
where
    stored.first_id <> coalesce(below.last_id, {{ ROOT }}) + 1
    or stored.last_id <> stored.first_id + stored.places - 1
    or stored.first_context_id < coalesce(below.first_id, {{ ROOT }})
    or stored.last_context_id > coalesce(below.last_id, {{ ROOT }})
union all
select
    'words of n-grams are in the vocabulary' as claim,
    count(*) as faults
from (
    select distinct word_id from {{ storage }}.ngrams
    where n > 1 or (n = 1 and not ({{ is_group }} and word_id = {{ PAD }}))
) as used_words
anti join {{ storage }}.vocabulary as vocabulary on used_words.word_id = vocabulary.word_id
union all
select
    'words have the probabilities of their unigrams' as claim,
    count(*) as faults
from {{ storage }}.vocabulary as vocabulary
left join {{ storage }}.ngrams as unigrams on vocabulary.word_id = unigrams.id and unigrams.n = 1
where
    not {{ is_group }} and (
        vocabulary.log10_prob is distinct from unigrams.log10_prob
        or vocabulary.word_id is distinct from unigrams.word_id
    )
