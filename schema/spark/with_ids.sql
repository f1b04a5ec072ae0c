-- In:  placed_<n>, sorted. Out: its rows with ids, which go on from those of the lower orders.
select
    *,
    place
    {% for lower in range(1, n) %}
        + (select count(*) from placed_{{ lower }})
    {% endfor %}
        as id
from placed_{{ n }}
