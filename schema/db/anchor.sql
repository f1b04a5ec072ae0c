-- How an analyst's macros read a corpus. A macro looks its tables up in the caller's database, so
-- these carry a name that no other store has: there they fail, instead of reading the wrong text.
create schema {{ anchor }};

create or replace view {{ anchor }}.corpora as select * from _lmdb.corpora;

-- In:  the name of a corpus. Out: its one row.
create or replace macro {{ anchor }}.corpus(_name) as table
select
    corpora.tokenizer || ' ' || corpora.keep_case as tokenizer,
    coalesce(corpora.corpus_id, error('There is no corpus ' || given.name || '; see corpora.'))
        as corpus_id
from (
    select cast(_name as varchar) as name
    where _lmdb.has_no_collation()
) as given
left join {{ anchor }}.corpora as corpora on lower(given.name) = lower(corpora.name);

{% for table in ['tokens', 'words', 'spelled_tokens', 'origins'] %}
    create or replace view {{ anchor }}.{{ table }} as select * from _lmdb.{{ table }};

    create or replace macro {{ anchor }}.{{ table }}_of(_name) as table
    with _lm_corpus as (select * from {{ anchor }}.corpus(_name))

    select * from {{ anchor }}.{{ table }}
    where corpus_id = (select _lm_corpus.corpus_id from _lm_corpus);
{% endfor %}

create or replace macro {{ main }}.ngram_counts(corpus, n) as table
with _lm_tokens as (select * from {{ anchor }}.spelled_tokens_of(corpus))

select * from _lmdb.ngram_counts('_lm_tokens', case
    when n between 1 and {{ MAX_ORDER }} then n
    else error('ngram_counts takes an n from 1 to {{ MAX_ORDER }}.')
end);

comment on macro table {{ main }}.ngram_counts is
'A row per n-gram of the corpus, with its count and count(context, word) / count(context).';
