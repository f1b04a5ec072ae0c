-- In:  _lm_readings, as times.sql gives them.
-- Out: one row, with a value of each kind, or NULL where there is none; and whether most are times.
select
    min(value) filter (where day_first is not null and month_first is null) as day_first,
    min(value) filter (where day_first is null and month_first is not null) as month_first,
    min(value) filter (where day_first <> month_first) as ambiguous,
    min(value) filter (where coalesce(day_first, month_first) is not null) as readable,
    min(value) filter (where coalesce(day_first, month_first) is null) as unreadable,
    2 * count(coalesce(day_first, month_first)) >= count(*) as are_most
from _lm_readings
