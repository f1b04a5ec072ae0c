-- In:  _followers, the name of a relation (member_id, context_id, n, raw_count): the words after
--      each context that is answered from its raw counts.
-- Out: a row per such context, with its statistics and the discounts of its order.
create or replace macro {{ storage }}.counted_contexts(_followers) as table
select
    followers.context_id,
    cast(sum(raw_count) as bigint) as total,
    count(*) as types,
    count(case when raw_count = 1 then 1 end) as seen_once,
    count(case when raw_count = 2 then 1 end) as seen_twice,
    discounts.d1,
    discounts.d2,
    discounts.d3,
    discounts.uniform_prob
from query_table(_followers) as followers
inner join {{ storage }}.discounts as discounts
    on
        followers.member_id = discounts.member_id
        and followers.n = discounts.n and discounts.for_fragments
where raw_count > 0
group by all;
