-- The n-grams to write. Readers need every context and suffix to be an n-gram itself, so one that
-- a model lacks is added, with the probability that the model gives it. That changes no score.
create temporary view exported as
select * from {{ storage }}.wide_ngrams
{% if has_gaps %}
    union all by name
    select
        numbered.* exclude (id),
        0.0000000 as log10_backoff,
        cast(greatest(log10(added.prob), {{ IMPOSSIBLE }}) as decimal(12, 7)) as log10_prob
    from added
    inner join numbered on added.id = numbered.id
{% endif %}
