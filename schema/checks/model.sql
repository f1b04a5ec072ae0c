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
        count(*) as size
    from {{ storage }}.ngrams
    group by n
),

used_words as (
    {% for column in ngram_key(order) %}
        select distinct {{ column }} as word_id from {{ storage }}.ngrams
        {% if not loop.last %}union{% endif %}
    {% endfor %}
)

select
    'orders have as many n-grams as recorded' as claim,
    count(*) as faults
from recorded
full join stored using (n)
where recorded.size is distinct from coalesce(stored.size, 0)
union all
select
    'words of n-grams are in the vocabulary' as claim,
    count(*) as faults
from used_words
anti join {{ storage }}.vocabulary as vocabulary on used_words.word_id = vocabulary.word_id
where used_words.word_id <> {{ PAD }}
union all
select
    'words have the probabilities of their unigrams' as claim,
    count(*) as faults
from {{ storage }}.vocabulary as vocabulary
left join {{ storage }}.ngrams as unigrams
    on vocabulary.word_id = unigrams.word_id and unigrams.n = 1
where vocabulary.log10_prob is distinct from unigrams.log10_prob
