-- In:  a table of the caller's and one of its columns, by name.
-- Out: its rows, in their order, with the scores of that column.
{% set score_columns = ['log10_prob', 'tokens', 'oov', 'perplexity'] %}
create or replace macro {{ storage }}.score_table(_table, _column, _bos, _eos, _prefix) as table
with _lm_rows as materialized (
    select
        *,
        row_number() over () as _lm_row
    from query_table(_table)
    -- Repeated for each column. A clash would leave the caller reading the wrong one, unwarned.
    where case
        when lower(alias(columns(*))) in (
            {% for column in score_columns %}
                lower(_prefix) || '{{ column }}'{{ between(loop, ',') }}
            {% endfor %}
        )
            then error(
                'The table already has a column ' || alias(columns(*))
                || '. Name the score columns apart with prefix := ''lm_''.'
            )
        else true
    end
),

_lm_given as (
    select
        _lm_row as text_id,
        cast({{ as_text }}(_lm_text) as varchar) as passage,
        cast(_bos as boolean) as has_bos,
        cast(_eos as boolean) as has_eos
    from (
        select
            _lm_row,
            columns('(?i)^' || regexp_escape(_column) || '$') as _lm_text
        from _lm_rows
    ) as chosen
),

_lm_scores as (
    select * from {{ storage }}.score_texts('_lm_given')
),

-- A column can take its name from an argument only through query(); the name is quoted.
_lm_named as (
    select * from query(
        'select text_id as _lm_row'
        {% for column in score_columns %}
            || ', {{ column }} as "' || replace(_prefix, '"', '""') || '{{ column }}"'
        {% endfor %}
        || ' from _lm_scores'
    )
)

select * exclude (_lm_row)
from _lm_rows
inner join _lm_named using (_lm_row)
order by _lm_row;
