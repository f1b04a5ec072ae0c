-- Interpolated absolute discounting (Ney, Essen and Kneser 1994): D = n1 / (n1 + 2 n2).
-- In and out: as in kneser_ney.sql.
select
    {{ discount_key }},
    n1 = 0 or n2 = 0 as is_fallback,
    case when is_fallback then 0.5e0 else n1 / (n1 + 2 * n2) end as d1
from counts_of_counts;

select
    *,
    greatest(weight - d1, 0) / total as discounted_prob,
    d1 * types / total as interpolation_weight
from in_context;
