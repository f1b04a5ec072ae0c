-- Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM estimates it.
-- A smoother gives two expressions over the columns of shared/context_statistics.sql and,
-- if it has discounts, of estimation/discounts.sql.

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
