-- In:  _lm_batch, as `probs` takes it. Out: a row for each pair, in order, with P(word | context).
select
    prob,
    log10_prob,
    matched_order,
    is_oov
from {{ storage }}.probs('_lm_batch')
order by text_id asc
