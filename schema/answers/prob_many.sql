-- In:  lists of $words and $contexts. Out: a row for each pair, in order, with P(word | context).
with _lm_pairs as (
    select
        generate_subscripts($words, 1) as text_id,
        $member_id as member_id,
        unnest($words) as asked_word,
        unnest($contexts) as context_text
)

select
    prob,
    log10_prob,
    matched_order,
    is_oov
from {{ storage }}.probs('_lm_pairs')
order by text_id
