-- How a model that backs off answers. In and out: as in interpolating.sql.
create or replace macro {{ storage }}.rule(_evidence) as table
select
    *,
    _lmdb.backed_off(word_id, matched_log10_prob, weights) as log10_prob,
    pow(10, log10_prob) as prob,
    cast(coalesce(matched_n, 1) as integer) as matched_order
from (
    select
        *,
        case
            -- A fixed weight is stored with every word, and also holds for contexts that are not.
            when {{ has_fixed_weight }} then (n - matched_n) * backoffs[1]
            else list_sum(backoffs[matched_n:])
        end as weights
    from query_table(_evidence)
) as evidence;

create or replace macro {{ storage }}.is_counted(_is_fragment) as false;

create or replace macro {{ storage }}.displaced(_followers) as _followers;
