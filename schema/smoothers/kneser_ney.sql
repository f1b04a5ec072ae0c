-- Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM estimates it.
-- A smoother's formulas read the columns of shared/context_statistics.sql and its own discounts
-- d1, d2, …, which it makes from the numbers n1, n2, … of n-grams seen once, twice, ….

-- Dk = k - (k + 1) Y n(k+1) / nk, with Y = n1 / (n1 + 2 n2)  (their equation 26)
{% set discounts = [
    '1 - 2 * n1 * n2 / nullif((n1 + 2 * n2) * n1, 0)',
    '2 - 3 * n1 * n3 / nullif((n1 + 2 * n2) * n2, 0)',
    '3 - 4 * n1 * n4 / nullif((n1 + 2 * n2) * n3, 0)',
] %}
-- No Dk can exceed k. One of 0 or less would leave unseen words without probability.
{% set are_valid = 'd1 > 0 and d2 > 0 and d3 > 0' %}
{% set fallback = ['0.5e0', '1.0e0', '1.5e0'] %}

-- The n-gram's own share of its context: (a(h w) - D(a(h w))) / a(h•)
{% macro own_share(weight) -%}
    (
        {{ weight }} - case {{ weight }} when 0 then 0 when 1 then d1 when 2 then d2 else d3 end
    ) / total
{%- endmacro %}

-- What the discounts leave for the shorter context: (D1 N1(h•) + D2 N2(h•) + D3 N3+(h•)) / a(h•)
{% macro leftover() -%}
    (d1 * seen_once + d2 * seen_twice + d3 * (types - seen_once - seen_twice)) / total
{%- endmacro %}
