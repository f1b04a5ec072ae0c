-- In:  the ngrams of order n.
-- Out: a row per context h, with c(h•), N1+(h•), N1(h•) and N2(h•) in Chen and Goodman's notation.
--      Most contexts occur once and so are all alike. Leaving them out makes every later join
--      several times smaller; with_context.sql fills them in again.
select
    {% for column in context_key(n) %}{{ column }}, {% endfor %}
    cast(sum(weight) as bigint) as total,
    count(*) as types,
    count(case when weight = 1 then 1 end) as seen_once,
    count(case when weight = 2 then 1 end) as seen_twice,
    min(weight) as rarest
from ngrams_{{ n }}
where weight > 0
group by all
having total > 1
