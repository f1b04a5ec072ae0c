-- How an analyst's macros read a corpus. A macro looks its tables up in the caller's database, so
-- these carry a name that no other store has: there they fail, instead of reading the wrong text.
create schema {{ anchor }};

create or replace view {{ anchor }}.corpora as select * from _lmdb.corpora;

-- In:  the name of a corpus. Out: its one row.
create or replace macro {{ anchor }}.corpus(_name) as table
select
    corpora.tokenizer || ' ' || corpora.keep_case as tokenizer,
    coalesce(corpora.corpus_id, error('There is no corpus ' || _lm_name || '; see corpora.'))
        as corpus_id
from (
    select cast(_name as varchar) as _lm_name
    where _lmdb.has_no_collation()
) as given
left join {{ anchor }}.corpora as corpora on lower(_lm_name) = lower(corpora.name);

{% for table in ['tokens', 'words', 'origins'] %}
    create or replace view {{ anchor }}.{{ table }} as select * from _lmdb.{{ table }};

    create or replace macro {{ anchor }}.{{ table }}_of(_name) as table
    with _lm_corpus as (select * from {{ anchor }}.corpus(_name))

    select * from {{ anchor }}.{{ table }}
    where corpus_id = (select _lm_corpus.corpus_id from _lm_corpus);
{% endfor %}

-- In:  the names of a corpus and of a slice, which is any relation with a column document_id.
-- Out: a row per document of the corpus that the slice lists; without a slice, per document.
create or replace macro {{ anchor }}.slice_of(_name, _slice) as table
select origins.*
from {{ anchor }}.origins_of(_name) as origins
inner join (
    select distinct _lm_slice.document_id
    from query_table(coalesce(_slice, '{{ anchor }}.origins')) as _lm_slice
) as listed on origins.document_id = listed.document_id;

-- Out: the rows of ngram_places.sql for that slice. With a _context, only those after it.
create or replace macro {{ anchor }}.places_of(_name, _n, _context, _slice) as table
with _lm_documents as not materialized (select * from {{ anchor }}.slice_of(_name, _slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(_name))
{% set checked_n %}
case
    when _n between 1 and {{ MAX_ORDER }} then _n
    else error('An n-gram has an n from 1 to {{ MAX_ORDER }}.')
end
{% endset %}
{% set relations %}'{{ anchor }}.tokens', '_lm_words', '_lm_documents'{% endset %}

select places.*
from (
    select 1 as is_wanted
    where _context is null
) as _lm_branch
cross join _lmdb.ngram_places({{ relations }}, {{ checked_n | trim }}) as places
union all
select places.*
from (
    select 1 as is_wanted
    where _context is not null
) as _lm_branch
cross join _lmdb.places_after({{ relations }}, {{ checked_n | trim }}, _context) as places;

-- Out: the same, counted.
create or replace macro {{ anchor }}.counts_of(_name, _n, _context, _slice) as table
with _lm_documents as not materialized (select * from {{ anchor }}.slice_of(_name, _slice)),
_lm_words as not materialized (select * from {{ anchor }}.words_of(_name)),

_lm_after as not materialized (
    select * from _lmdb.places_after({{ relations }}, {{ checked_n | trim }}, _context)
)

select counts.*
from (
    select 1 as is_wanted
    where _context is null
) as _lm_branch
cross join _lmdb.counts_of({{ relations }}, {{ checked_n | trim }}) as counts
union all
select counts.*
from (
    select 1 as is_wanted
    where _context is not null
) as _lm_branch
cross join _lmdb.ngram_counts('_lm_after', '{{ anchor }}.words') as counts;

create or replace macro {{ main }}.ngram_counts(
    corpus, n, context := null, slice := null
) as table
select * exclude (is_words) from {{ anchor }}.counts_of(corpus, n, context, slice);

comment on macro table {{ main }}.ngram_counts is
'A row per n-gram of the corpus, with its count and count(context, word) / count(context).';

create or replace macro {{ main }}.ngram_occurrences(
    corpus, n, context := null, slice := null
) as table
with _lm_places as (select * from {{ anchor }}.places_of(corpus, n, context, slice))

select * from _lmdb.ngram_occurrences('_lm_places', '{{ anchor }}.words');

comment on macro table {{ main }}.ngram_occurrences is
'A row per place of an n-gram in the corpus. To count them, sum the weight.';
