-- In:  _documents of a corpus, by name. Out: its rows, each with the `value` of a _field.
create or replace macro _lmdb.with_field(_documents, _field) as table
select
    documents.*,
    -- A JSON pointer, so that a field's name may hold any character.
    json_extract_string(metadata, '/' || replace(replace(_lm_field, '~', '~0'), '/', '~1')) as value
from query_table(_documents) as documents
cross join (select cast(_field as varchar) as _lm_field) as arguments;

-- In:  _tokens, _words and _groups (document_id, words, weight, value) of a corpus, and _phrases
--      (phrase_id, _lm_phrase, sentences), by name.
-- Out: a row per phrase and value, also where the count is 0. Numbers sort as such.
create or replace macro _lmdb.trend(_tokens, _words, _groups, _phrases) as table
with _lm_values as materialized (
    select
        document_id,
        weight,
        words * weight as words,
        value
    from query_table(_groups)
    where weight > 0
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
        cast(sum(documents.weight) as bigint) as count
    from _lmdb.occurrences(_tokens, _words, _phrases) as occurrences
    inner join _lm_values as documents on occurrences.document_id = documents.document_id
    group by all
)

select
    asked._lm_phrase as phrase,
    sizes.value,
    coalesce(counts.count, 0) as count,
    sizes.tokens,
    1e6 * coalesce(counts.count, 0) / nullif(sizes.tokens, 0) as per_million
from query_table(_phrases) as asked
cross join _lm_sizes as sizes
left join _lm_counts as counts on asked.phrase_id = counts.phrase_id and sizes.value = counts.value
order by
    asked.phrase_id asc, try_cast(sizes.value as double) asc nulls last, sizes.value asc nulls last;
