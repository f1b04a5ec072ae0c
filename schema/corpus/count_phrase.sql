-- How often a phrase occurs.
{% import 'jobs/parts.sql' as parts with context %}
with _lm_phrases as materialized (
    select
        1 as phrase_id,
        _lmdb.pattern({{ parts.phrase('$phrase') }}) as words
)

select count(*) as count
from (
    {% include 'corpus/occurrences.sql' %}
) as occurrences
