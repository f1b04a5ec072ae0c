-- In:  the kept n-grams of order n, of a model that backs off, and the probabilities below.
-- Out: a row per context, with the weight of its shorter context. What the discounts free goes
--      only to the other words, so it is divided by what they have at the order below (Katz 1987).
select
    {% for column in context_key(n) %}kept.{{ column }}, {% endfor %}
    case
        -- There are no other words: both are rounding errors, and the weight is never used.
        when sum(shorter.prob) > 1 - 1e-9 then 1
        else greatest(1 - sum(kept.discounted_prob), 1e-12) / (1 - sum(shorter.prob))
    end as interpolation_weight
from kept_{{ n }} as kept
left join probabilities_{{ n - 1 }} as shorter using ({{ ngram_key(n - 1) }})
where kept.raw_count > 0
group by all
