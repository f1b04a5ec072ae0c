-- The α and β that give _lm_hypotheses the fewest word errors, on a grid. Recognisers score on any
-- scale, so α is tried around the value at which both scores vary alike within a list.
-- Errors move in steps, and a lone low point is luck: each point is judged with its neighbours.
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
        arg_max(errors, row(rescored(score, log10_prob, words, alpha, beta), score, -place))
            as errors
    from grid
    cross join _lm_hypotheses
    group by grid.across, grid.down, grid.alpha, grid.beta, _lm_hypotheses.list_id
),

totals as (
    select
        across,
        down,
        alpha,
        beta,
        sum(errors) as errors
    from choices
    group by all
)

select
    point.alpha,
    point.beta
from totals as point
inner join totals as near
    on abs(point.across - near.across) <= 1 and abs(point.down - near.down) <= 1
group by point.across, point.down, point.alpha, point.beta, point.errors
order by point.errors + avg(near.errors), abs(point.down), point.across, point.down
limit 1
