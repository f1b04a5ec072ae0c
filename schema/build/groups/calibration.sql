-- Chooses the `scale` and `exponent` of _lmdb.trust, and the `prior_weight` of `posteriors`, under
-- which the `prob` of the label that Bayes' rule puts first best foretells whether it is right.
-- Each kind of trial counts alike. With few held-out units, a penalty keeps all three near their
-- usual values.
-- In:  trials, rivals, and a group that never saw them.
-- Out: one row, with the least mean log `loss` of the true labels, by which orders are compared.
with tokens as (select * from {{ storage }}.tokens('trials')),

evidence as materialized (
    select
        texts.*,
        likelihoods.words,
        likelihoods.member_id,
        likelihoods.member_id = texts.true_id as is_true,
        ln(members.documents) as log_prior,
        members.documents / (select sum(everyone.documents) from {{ storage }}.members as everyone)
            as prior_prob,
        rivals.stands_for,
        -- Against the best member's, and finite even under `mle`.
        ln(10) / 1e7 * (
            greatest(likelihoods.fixed_log10, -1e15)
            - max(greatest(likelihoods.fixed_log10, -1e15)) over (partition by texts.text_id)
        ) as log_likelihood
    from {{ storage }}.likelihoods('tokens') as likelihoods
    inner join (
        select distinct
            text_id,
            kind,
            true_id
        from trials
    ) as texts on likelihoods.text_id = texts.text_id
    inner join {{ storage }}.members as members on likelihoods.member_id = members.member_id
    inner join rivals
        on likelihoods.text_id = rivals.text_id and likelihoods.member_id = rivals.member_id
    where likelihoods.words > 0
),

-- The greatest length that ten trials have.
reach as (
    select list_min(max(words, 10)) as longest from evidence
    where is_true
),

tried as (
    select
        scale,
        exponent,
        kind,
        -- A mislabelled text must not outweigh hundreds of others.
        -ln(sum(case when is_true then weight end) / sum(weight * stands_for) + $least_prob)
            as loss,
        arg_max(is_true, (weight, -member_id)) as is_right,
        max(weight) / sum(weight * stands_for) as posterior,
        arg_max(prior_prob, (weight, -member_id)) as prior_prob
    from (
        select
            *,
            exp(log_prior + _lmdb.trust(words, scale, exponent, longest) * log_likelihood)
                as weight
        from evidence
        cross join reach
        cross join (select $scale * pow(2, unnest(range(-12, 9)) / 3) as scale) as scales
        cross join (select unnest([0, 0.2, 0.4, 0.6, 0.8]) as exponent) as exponents
    ) as weighed
    group by scale, exponent, kind, text_id
),

-- Trials with nearly the same answer are pooled, so that trying each `prior_weight` costs little.
pooled as (
    select
        scale,
        exponent,
        kind,
        is_right,
        count(*) as trials,
        sum(loss) as loss,
        avg(posterior) as mean_posterior,
        avg(prior_prob) as mean_prior
    from tried
    group by
        scale, exponent, kind, is_right,
        round(ln((posterior + 1e-4) / (1 - posterior + 1e-4)), 1), round(ln(prior_prob))
),

mixed as (
    select
        *,
        (1 - prior_weight) * mean_posterior + prior_weight * mean_prior as prob
    from pooled
    cross join (
        select unnest([0, 1, 2, 3] || range(5, 100, 5)) / 100 as prior_weight
    ) as prior_weights
),

by_kind as (
    select
        scale,
        exponent,
        prior_weight,
        kind,
        sum(trials) as texts,
        sum(loss) / texts as loss,
        sum(trials * -ln(case when is_right then prob else 1 - prob end + 1e-4)) / texts
            as answer_loss,
        sum(case when is_right then trials else 0 end) / texts as accuracy
    from mixed
    group by scale, exponent, prior_weight, kind
)

select
    scale,
    cast(exponent as double) as exponent,
    (select longest from reach) as longest,
    max(case when kind = 'unit' then texts end) as held_out,
    max(case when kind = 'unit' then accuracy end) as accuracy,
    min(avg(by_kind.loss)) over () as loss,
    prior_weight
from by_kind
group by scale, exponent, prior_weight
order by
    round(held_out * avg(answer_loss), 6)
    + (pow(ln(scale / $scale), 2) + pow((exponent - $exponent) / 0.3, 2)) / 2
    + prior_weight / 0.1,
    scale, exponent, prior_weight
limit 1
