-- Katz back-off (1987). A count r of at most 5 keeps the share of itself that Good-Turing gives,
--     (r*/r - A) / (1 - A),  with r* = (r + 1) n(r+1) / nr and A = 6 n6 / n1,
-- and its discount is the rest: (r - r*) / (1 - A). Higher counts are not discounted.
{% set discounts = [
    '(1 - 2 * n2 / nullif(n1, 0)) * n1 / nullif(n1 - 6 * n6, 0)',
    '(2 - 3 * n3 / nullif(n2, 0)) * n1 / nullif(n1 - 6 * n6, 0)',
    '(3 - 4 * n4 / nullif(n3, 0)) * n1 / nullif(n1 - 6 * n6, 0)',
    '(4 - 5 * n5 / nullif(n4, 0)) * n1 / nullif(n1 - 6 * n6, 0)',
    '(5 - 6 * n6 / nullif(n5, 0)) * n1 / nullif(n1 - 6 * n6, 0)',
] %}
{% set are_valid %}
    {% for r in range(1, 6) %}d{{ r }} > 1e-9 and d{{ r }} < {{ r }} - 1e-9 and {% endfor %}true
{% endset %}
{% set fallback = ['0.5e0'] * 5 %}

-- Two cases depart from the textbook. A context that has seen every word needs nothing left
-- over. One whose counts are all above 5 would leave nothing, so it counts one observation more.
{% macro own_share(weight) -%}
    case
        when types = round(1 / uniform_prob) then cast({{ weight }} as double) / total
        when rarest > 5 then cast({{ weight }} as double) / (total + 1)
        else (
            {{ weight }} - case {{ weight }}
                {% for r in range(1, 6) %}when {{ r }} then d{{ r }} {% endfor %}else 0
            end
        ) / total
    end
{%- endmacro %}
