-- In:  asked. Out: its factors under the model of order n. That is not trained: the model of the
--      highest order answers a context of n - 1 words, taken as a fragment, exactly as it would.
create or replace temporary view factors as
with _lm_tokens as (
    select
        0 as text_id,
        {{ ROOT }} as member_id,
        sentence_id,
        position,
        word_id,
        position > 0 as is_asked,
        cast(least(position + 1, {{ n }}) as utinyint) as n,
        position + 1 >= {{ n }} and {{ n }} < {{ order }} as is_counted
    from asked
)

select * from {{ storage }}.factors('_lm_tokens')
