-- In:  a table of the caller's and one of its columns, by name.
-- Out: its rows, in their order, with the scores of that column.
{% set score_columns = ['log10_prob', 'tokens', 'oov', 'perplexity'] %}
create or replace macro {{ storage }}.score_table(
    _table, _column, _bos, _eos, _prefix, _label
) as table
with _lm_rows as materialized (
    select * from _lmdb.numbered_rows(_table, {{ score_columns }}, _prefix)
),

_lm_given as (
    select
        _lm_row as text_id,
        {{ storage }}.member_id(_label) as member_id,
        cast({{ as_text }}(_lm_text) as varchar) as passage,
        cast(_bos as boolean) as has_bos,
        cast(_eos as boolean) as has_eos
    from _lmdb.text_column('_lm_rows', _column)
),

_lm_scores as (
    select * from {{ storage }}.score_texts('_lm_given')
)

select * exclude (_lm_row)
from _lm_rows
inner join _lmdb.prefixed('_lm_scores', {{ score_columns }}, _prefix) using (_lm_row)
order by _lm_row asc;
