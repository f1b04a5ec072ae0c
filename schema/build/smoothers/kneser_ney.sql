-- Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM estimates it.
-- Every smoother is two selects: its discounts, and its discounted probabilities.

-- In:  counts_of_counts, and settings, whose fallback is 0.5, 1 and 1.5 by default.
-- Out: the first three columns below, with any of d1 to d5 and is_fallback, and nothing else.
with estimated as (
    select
        *,
        -- Dk = k - (k + 1) Y n(k+1) / nk, with Y = n1 / (n1 + 2 n2)  (their equation 26)
        1 - 2 * n1 * n2 / nullif((n1 + 2 * n2) * n1, 0) as e1,
        2 - 3 * n1 * n3 / nullif((n1 + 2 * n2) * n2, 0) as e2,
        3 - 4 * n1 * n4 / nullif((n1 + 2 * n2) * n3, 0) as e3
    from counts_of_counts
)

select
    {{ discount_key }},
    -- No Dk can exceed k. One of 0 or less would leave unseen words without probability.
    not coalesce(e1 > 0 and e2 > 0 and e3 > 0, false) as is_fallback,
    case when is_fallback then fallback_1 else e1 end as d1,
    case when is_fallback then fallback_2 else e2 end as d2,
    case when is_fallback then fallback_3 else e3 end as d3
from estimated
cross join settings;

-- In:  in_context, as build/estimation/with_context.sql gives it.
-- Out: the same rows, each with its discounted probability and its context's interpolation weight.
select
    *,
    -- (a(h w) - D(a(h w))) / a(h•)
    (weight - case weight when 0 then 0 when 1 then d1 when 2 then d2 else d3 end)
    / total as discounted_prob,
    -- (D1 N1(h•) + D2 N2(h•) + D3 N3+(h•)) / a(h•)
    (d1 * seen_once + d2 * seen_twice + d3 * (types - seen_once - seen_twice))
    / total as interpolation_weight
from in_context;
