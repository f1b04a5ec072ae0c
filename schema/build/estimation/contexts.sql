-- In:  the ngrams of order n.
-- Out: a row per context, with the `total` weight of the words after it, their number (`types`),
--      how many of them weigh 1 and 2, and the least weight.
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
