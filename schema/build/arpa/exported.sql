-- In:  added (id, prob): the contexts and suffixes of `numbered` that a model lacks.
-- Out: the n-grams to write. Readers need those too, and adding them changes no score.
create temporary view exported as
select * from {{ storage }}.wide_ngrams
union all by name
select
    numbered.* exclude (id),
    0.0000000 as log10_backoff,
    cast(greatest(log10(added.prob), {{ IMPOSSIBLE }}) as decimal(12, 7)) as log10_prob
from added
inner join numbered on added.id = numbered.id
