-- Maximum likelihood: c(h w) / c(h•). It leaves nothing over, and so never backs off.
-- In and out: as in kneser_ney.sql.
select {{ discount_key }}
from counts_of_counts;

select
    *,
    weight / total as discounted_prob
from in_context;
