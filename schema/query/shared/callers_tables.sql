-- The steps of a macro that gives a table of the caller's back with more columns.

-- In:  a table by name, and the columns to be added after a prefix. Out: its rows, numbered.
create or replace macro _lmdb.numbered_rows(_table, _added, _prefix) as table
select
    *,
    row_number() over () as _lm_row
from query_table(_table)
-- Repeated for each column. A clash would leave the caller reading the wrong one, unwarned.
where case
    when list_contains(
        list_transform(_added, lambda _lm_name: lower(_prefix) || _lm_name),
        lower(alias(columns(*)))
    )
        then error(
            'The table already has a column ' || alias(columns(*))
            || '. Name the new columns apart with prefix := ''lm_''.'
        )
    else true
end;

-- In:  those rows by name, and one of their columns. Out: that column as _lm_text.
create or replace macro _lmdb.text_column(_rows, _column) as table
select
    _lm_row,
    columns('(?i)^' || regexp_escape(_column) || '$') as _lm_text
from query_table(_rows);

-- In:  _answers, the name of a relation with text_id. Out: some of its columns, after a prefix.
-- A column can take its name from an argument only through query(); the name is quoted.
create or replace macro _lmdb.prefixed(_answers, _added, _prefix) as table
select * from query(
    'select text_id as _lm_row, '
    || list_aggregate(list_transform(
        _added,
        lambda _lm_name: _lm_name || ' as "' || replace(_prefix, '"', '""') || _lm_name || '"'
    ), 'string_agg', ', ')
    || ' from ' || _answers
);
