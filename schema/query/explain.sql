-- In:  one text. Out: a row per factor of its chain rule, as steps/explained.sql gives them.
create or replace macro {{ storage }}.explain(_text, _bos, _eos, _label) as table
with _lm_texts as (
    select
        cast(0 as bigint) as text_id,
        {{ storage }}.member_id(_label) as member_id,
        cast(_text as varchar) as passage,
        cast(_bos as boolean) as has_bos,
        cast(_eos as boolean) as has_eos
)

select * exclude (text_id, history)
from {{ storage }}.explained_with_counts('_lm_texts')
order by position asc;
