-- Add-k (Lidstone): (c(h w) + k) / (c(h•) + k V). Its one discount is -k.
-- In and out: as in kneser_ney.sql.
select
    {{ discount_key }},
    -k as d1
from counts_of_counts
cross join settings;

select
    *,
    (weight - d1) / (total - d1 * round(1 / uniform_prob)) as discounted_prob
from in_context;
