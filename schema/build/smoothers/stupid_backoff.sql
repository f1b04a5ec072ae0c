-- Stupid backoff (Brants and others 2007): the relative frequency of the longest n-gram that was
-- seen, times 0.4 for each word of context given up. These scores do not sum to 1.
-- In and out: as in kneser_ney.sql.
select {{ discount_key }}
from counts_of_counts;

select
    *,
    0.4e0 as interpolation_weight,
    -- A word that was never seen scores as a word seen once, backed off one step further.
    case when weight = 0 then interpolation_weight else weight end / total as discounted_prob
from in_context;
