-- Katz back-off (1987). A count r of at most 5 keeps the share of itself that Good-Turing gives,
--     (r*/r - A) / (1 - A),  with r* = (r + 1) n(r+1) / nr and A = 6 n6 / n1,
-- and its discount is the rest: (r - r*) / (1 - A). Higher counts are not discounted.
-- In and out: as in kneser_ney.sql.
with estimated as (
    select
        *,
        (1 - 2 * n2 / nullif(n1, 0)) * n1 / nullif(n1 - 6 * n6, 0) as e1,
        (2 - 3 * n3 / nullif(n2, 0)) * n1 / nullif(n1 - 6 * n6, 0) as e2,
        (3 - 4 * n4 / nullif(n3, 0)) * n1 / nullif(n1 - 6 * n6, 0) as e3,
        (4 - 5 * n5 / nullif(n4, 0)) * n1 / nullif(n1 - 6 * n6, 0) as e4,
        (5 - 6 * n6 / nullif(n5, 0)) * n1 / nullif(n1 - 6 * n6, 0) as e5
    from counts_of_counts
)

select
    {{ discount_key }},
    not coalesce(
        least(e1, e2, e3, e4, e5, 1 - e1, 2 - e2, 3 - e3, 4 - e4, 5 - e5) > 1e-9
        and e1 + e2 + e3 + e4 + e5 is not null,
        false
    ) as is_fallback,
    case when is_fallback then 0.5e0 else e1 end as d1,
    case when is_fallback then 0.5e0 else e2 end as d2,
    case when is_fallback then 0.5e0 else e3 end as d3,
    case when is_fallback then 0.5e0 else e4 end as d4,
    case when is_fallback then 0.5e0 else e5 end as d5
from estimated;

-- A context whose counts are all above 5 would leave nothing, so it counts one observation more.
select
    *,
    case
        when rarest > 5 then weight / (total + 1)
        else (weight - case weight
            when 1 then d1 when 2 then d2 when 3 then d3 when 4 then d4 when 5 then d5 else 0
        end) / total
    end as discounted_prob
from in_context;
