-- How often a phrase occurs, and how many words it has.
with _lm_phrases as materialized (
    select
        1 as phrase_id,
        flatten({{ tokenizer }}.marked_sentences($phrase)) as words
)

select
    count(*) as count,
    (select len(words) from _lm_phrases) as length
from (
    {% with has_wildcards = false %}{% include 'corpus/occurrences.sql' %}{% endwith %}
) as occurrences
