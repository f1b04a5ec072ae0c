-- Σ P(w | history) over the whole vocabulary, for each of a list of histories (lists of words).
create or replace macro {{ storage }}.masses(_histories) as table
with _lm_request as (
    select
        cast(2147483647 as bigint) as k,
        '' as prefix
),

_lm_sequences as (
    select
        text_id,
        text_id as sentence_id,
        len(history) as first_asked,
        history || ['</s>'] as words
    from (
        select
            generate_subscripts(all_histories, 1) as text_id,
            unnest(all_histories) as history
        from (select _histories as all_histories) as arguments
    ) as histories
)

select sum(prob) as mass
from (
    {% with offers_unknown = true %}{% include 'answers/steps/distribution.sql' %}{% endwith %}
) as distribution
group by text_id;
