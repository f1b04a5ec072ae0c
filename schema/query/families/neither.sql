-- How a model that never backs off answers: (c(h w) + k) / (c(h•) + k V), where -k is its discount.
-- Without one, an unseen context has no estimate. In and out: as in interpolating.sql.
create or replace macro {{ storage }}.rule(_evidence) as table
select
    *,
    (raw_count + added.k) / nullif(coalesce(total, 0) + added.k * added.vocabulary_size, 0)
    * cast(word_id <> {{ BOS }} as integer) as prob,
    case when prob > 0 then log10(prob) when prob = 0 then cast('-inf' as double) end as log10_prob,
    cast(case when raw_count > 0 then n else 0 end as integer) as matched_order
from query_table(_evidence)
cross join (
    select
        coalesce(-max(d1), 0) as k,
        round(1 / max(uniform_prob)) as vocabulary_size
    from {{ storage }}.discounts
) as added;

create or replace macro {{ storage }}.is_counted(_is_fragment) as true;

create or replace macro {{ storage }}.displaced(_followers) as 0;
