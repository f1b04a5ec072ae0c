-- Σ P(w | history) over the whole vocabulary, for each of a list of histories (lists of words).
create or replace macro {{ storage }}.masses(_histories) as table
with _lm_request as (
    select
        cast(2147483647 as bigint) as k,
        '' as prefix
),

_lm_sequences as (
    {% with histories = '_histories' %}
        {% include 'answers/steps/history_sequences.sql' %}
    {% endwith %}
)

select sum(prob) as mass
from (
    {% with offers_unknown = true %}{% include 'answers/steps/distribution.sql' %}{% endwith %}
) as distribution
group by text_id;
