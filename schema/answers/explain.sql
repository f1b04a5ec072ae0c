-- The chain rule factor by factor.
create or replace macro {{ storage }}.explain(_text, _bos, _eos) as table
with _lm_arguments as (
    select
        cast(_text as varchar) as _lm_text,
        cast(_bos as boolean) as _lm_bos,
        cast(_eos as boolean) as _lm_eos
),

_lm_texts as (
    select
        cast(0 as bigint) as text_id,
        _lm_text as passage,
        _lm_bos as has_bos,
        _lm_eos as has_eos
    from _lm_arguments
)

select * exclude (text_id, history)
from (
    {% include 'answers/steps/explained.sql' %}
) as factors
order by position;
