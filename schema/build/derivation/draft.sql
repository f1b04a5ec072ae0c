-- In:  numbered, and probs (id, prob). Out: the draft of a model, with no weights yet.
-- It has both forms: a column for each word, and the links of a trie.
-- The unigrams of an imported model may sum to a little more or less than 1; here they sum to 1.
create or replace temporary table ngrams as
with joined as (
    select
        numbered.*,
        probs.prob,
        contexts.id as context_id
    from numbered
    inner join probs on numbered.id = probs.id
    left join numbered as contexts
        on {{ matching('numbered', context_key(order) + [none], 'contexts', ngram_key(order)) }}
),

unigrams as (
    select sum(prob) as total from joined
    where n = 1
)

select
    * exclude (prob),
    0 as raw_count,
    cast(0 as decimal(12, 7)) as log10_backoff,
    cast(case
        when word_id = {{ BOS }} then -99
        when prob = 0 then {{ IMPOSSIBLE }}
        when n = 1 then log10(prob / (select total from unigrams))
        else log10(prob)
    end as decimal(12, 7)) as log10_prob
from joined
order by n;

create or replace temporary view wide_ngrams as select * from temp.main.ngrams;
