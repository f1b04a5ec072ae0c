-- In:  the name of a $schema. Out: one row, with how many things it still holds.
select count(*) as objects
from (
    {% for kind in ['tables', 'views', 'functions', 'sequences', 'types'] %}
        select
            database_name,
            schema_name
        from duckdb_{{ kind }}()
        {{ between(loop, 'union all') }}
    {% endfor %}
) as everything
where database_name = current_database() and lower(schema_name) = lower($schema)
