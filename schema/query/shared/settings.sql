-- Views and macros run under the settings of the client that calls them. So each `order by` in them
-- names its direction, and each `/` has a double on one side.

-- A default collation would change every comparison of words, so it is refused. DuckDB decides this
-- while it plans the query, and spends nothing on a row.
create or replace macro _lmdb.has_no_collation() as case
    when lower(current_setting('default_collation')) in ('', 'binary', 'c', 'posix') then true
    else error(
        'lmdb-sql compares words exactly, which the setting default_collation prevents. '
        || 'Run: reset default_collation'
    )
end;
