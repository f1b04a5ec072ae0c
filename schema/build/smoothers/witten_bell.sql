-- Interpolated Witten-Bell (Chen and Goodman 1998, section 2.5): each different word after a
-- context counts as one more observation, of something new.
-- In and out: as in kneser_ney.sql.
select {{ discount_key }}
from counts_of_counts;

select
    *,
    weight / (total + types) as discounted_prob,
    types / (total + types) as interpolation_weight
from in_context;
