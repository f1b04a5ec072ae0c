-- In:  held_out_tokens, and the parts' $weights. Out: one row, with the weights after a step of
--      expectation-maximisation: each part's mean share of the tokens.
with mixed as (
    select
        probs,
        list_dot_product(probs, $weights) as prob
    from held_out_tokens
)

select [
    {% for part in parts %}
        favg(probs[{{ loop.index }}] * $weights[{{ loop.index }}] / prob),
    {% endfor %}
] as weights
from mixed
where prob > 0
