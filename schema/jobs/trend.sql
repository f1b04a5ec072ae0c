-- How common phrases are, by a field of the documents' metadata.
-- Arguments: _lm_texts (a list of phrases) and _lm_field.
-- Out: a row per phrase and value of the field, also where the count is 0. Numbers sort as such.
{% import 'jobs/parts.sql' as parts with context %}
with _lm_phrases as materialized (
    select
        phrase_id,
        phrase_text,
        _lmdb.pattern(sentences) as words
    from (
        select
            *,
            {{ parts.phrase('phrase_text') }} as sentences
        from (
            select
                generate_subscripts(_lm_texts, 1) as phrase_id,
                unnest(_lm_texts) as phrase_text
            from _lm_arguments
        ) as given
    ) as split
),

-- A JSON pointer, so that a field's name may hold any character.
_lm_values as materialized (
    select
        document_id,
        words,
        json_extract_string(metadata, '/' || replace(replace(_lm_field, '~', '~0'), '/', '~1'))
            as value
    from selected_sources
    cross join _lm_arguments
),

_lm_sizes as (
    select
        value,
        cast(sum(words) as bigint) as tokens
    from _lm_values
    group by value
    qualify case
        when count(value) over () = 0 then error('No document has a value in that field.')
        else value is not null
    end
),

_lm_counts as (
    select
        occurrences.phrase_id,
        documents.value,
        count(*) as count
    from (
        {% include 'corpus/occurrences.sql' %}
    ) as occurrences
    inner join _lm_values as documents on occurrences.document_id = documents.document_id
    group by all
)

select
    asked.phrase_text as phrase,
    sizes.value,
    coalesce(counts.count, 0) as count,
    sizes.tokens,
    1e6 * coalesce(counts.count, 0) / nullif(sizes.tokens, 0) as per_million
from _lm_phrases as asked
cross join _lm_sizes as sizes
left join _lm_counts as counts on asked.phrase_id = counts.phrase_id and sizes.value = counts.value
order by asked.phrase_id, try_cast(sizes.value as double), sizes.value
