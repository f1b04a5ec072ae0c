-- `explain` for each text of _lm_batch (text_id, passage).
with _lm_texts as (
    select
        *,
        $bos as has_bos,
        $eos as has_eos
    from _lm_batch
)

select
    text_id as item,
    * exclude (text_id{{ '' if keeps_history else ', history' }})
from (
    {% include 'answers/steps/explained.sql' %}
) as factors
order by item, position
