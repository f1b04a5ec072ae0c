-- Chooses the `scale` and `exponent` of _lmdb.trust under which the `prob` of the best label best
-- foretells whether that label is right. Each kind of trial counts alike. With few held-out units,
-- a prior keeps both near their usual values.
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
        rivals.stands_for,
        -- Against the best member's, and finite even under `mle`.
        ln(10) / 1e7 * (
            greatest(likelihoods.steps, -1e15)
            - max(greatest(likelihoods.steps, -1e15)) over (partition by texts.text_id)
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
        max(weight) / sum(weight * stands_for) as prob,
        -ln(case when is_right then prob else 1 - prob end + 1e-4) as answer_loss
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

by_kind as (
    select
        scale,
        exponent,
        kind,
        count(*) as trials,
        avg(loss) as loss,
        avg(answer_loss) as answer_loss,
        avg(cast(is_right as integer)) as accuracy
    from tried
    group by all
)

select
    scale,
    cast(exponent as double) as exponent,
    (select longest from reach) as longest,
    max(case when kind = 'unit' then trials end) as held_out,
    max(case when kind = 'unit' then accuracy end) as accuracy,
    min(avg(by_kind.loss)) over () as loss
from by_kind
group by scale, exponent
order by
    round(held_out * avg(answer_loss), 6)
    + (pow(ln(scale / $scale), 2) + pow((exponent - $exponent) / 0.3, 2)) / 2,
    scale, exponent
limit 1
