-- In:  _lm_hypotheses (place, list_id, id, text, score, log10_prob, words, errors), each with
--      the alpha and beta that its list is ranked by.
-- Out: the same, ranked within each list. Ties go by the acoustic score, then by the file's order.
select
    *,
    rescored(score, log10_prob, words, alpha, beta) as total,
    row_number() over (partition by list_id order by total desc, score desc, place asc) as rank,
    row_number() over (partition by list_id order by score desc, place asc) as rank_before
from _lm_hypotheses
order by list_id, rank
