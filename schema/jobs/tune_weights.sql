-- The α and β that give _lm_hypotheses the fewest word errors, on a grid. Recognisers score on any
-- scale, so α is tried around the value at which both scores vary alike within a list.
-- Errors move in steps, and a lone low point is luck: each point is averaged with its neighbours.
-- Out: a row per fold, with the weights that are best without its errors, and a row whose
--      `held_out` is NULL, with those that are best for all.
with spreads as (
    select
        var_pop(score) as acoustic,
        var_pop(case when isfinite(log10_prob) then ln(10) * log10_prob end) as language
    from _lm_hypotheses
    group by list_id
),

scale as (
    select
        cast(coalesce(nullif(sqrt(avg(acoustic) / nullif(avg(language), 0)), 0), 1) as float)
            as unit
    from spreads
),

grid as (
    select
        across.step as across,
        down.step as down,
        scale.unit * pow(10, across.step / 10) as alpha,
        alpha * down.step / 2 as beta
    from scale
    cross join generate_series(-30, 20) as across (step)
    cross join generate_series(-20, 20) as down (step)
),

choices as (
    select
        grid.*,
        _lm_hypotheses.fold,
        arg_max(errors, row(rescored(score, log10_prob, words, alpha, beta), score, -place))
            as errors
    from grid
    cross join _lm_hypotheses
    group by
        grid.across, grid.down, grid.alpha, grid.beta, _lm_hypotheses.fold, _lm_hypotheses.list_id
),

fold_totals as (
    select
        across,
        down,
        alpha,
        beta,
        fold,
        sum(errors) as errors
    from choices
    group by all
),

trials as (
    select distinct fold as held_out from _lm_hypotheses
    union all
    select null as held_out
),

totals as (
    select
        held_out,
        across,
        down,
        alpha,
        beta,
        sum(case when fold is distinct from held_out then errors else 0 end) as errors
    from fold_totals
    cross join trials
    group by all
),

smoothed as (
    select
        point.held_out,
        point.across,
        point.down,
        point.alpha,
        point.beta,
        point.errors + avg(near.errors) as loss
    from totals as point
    cross join generate_series(-1, 1) as sideways (step)
    cross join generate_series(-1, 1) as upwards (step)
    inner join totals as near
        on
            point.held_out is not distinct from near.held_out
            and point.across + sideways.step = near.across
            and point.down + upwards.step = near.down
    group by point.held_out, point.across, point.down, point.alpha, point.beta, point.errors
)

select
    held_out,
    alpha,
    beta
from smoothed
qualify row_number() over (partition by held_out order by loss, abs(down), across, down) = 1
