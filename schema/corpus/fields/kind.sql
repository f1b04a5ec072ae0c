-- In:  _lm_cells (value), a field as text. Out: one row, which says what its values are.
with cells as (
    select
        trim(value) as cell,
        regexp_full_match(cell, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?') as is_number
    from _lm_cells
    where cell <> ''
)

select
    count(*) as cells,
    count(*) filter (where not is_number) as other_values,
    -- A few values such as N/A do not make a field text, however often they occur.
    2 * count(distinct cell) filter (where is_number) >= count(distinct cell) as is_numeric,
    min(cell) filter (where not is_number) as other_value,
    -- Ids can be too long for a double.
    case
        when bool_or(is_number and not regexp_full_match(cell, '[+-]?\d{1,38}')) then 'double'
        when bool_or(is_number and try_cast(cell as bigint) is null) then 'hugeint'
        else 'bigint'
    end as number_type,
    bool_and(lower(cell) in ('true', 'false')) as is_boolean,
    -- This spares most text the slower test for a time.
    2 * count(distinct cell) filter (where regexp_matches(cell, '\d\d')) >= count(distinct cell)
        as has_digits
from cells
