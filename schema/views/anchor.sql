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
from (select cast(_name as varchar) as name) as given
left join {{ anchor }}.corpora as corpora on lower(given.name) = lower(corpora.name);

{% for table in ['tokens', 'words', 'spelled_tokens', 'sourced_documents'] %}
    create or replace view {{ anchor }}.{{ table }} as select * from _lmdb.{{ table }};

    create or replace macro {{ anchor }}.{{ table }}_of(_name) as table
    with _lm_corpus as (select * from {{ anchor }}.corpus(_name))

    select * from {{ anchor }}.{{ table }}
    where corpus_id = (select _lm_corpus.corpus_id from _lm_corpus);
{% endfor %}

-- A text as sentences. Each tokenizer costs every call its patterns, so only those in use are here.
{% for kind in ['sentences', 'marked_sentences'] %}
    create or replace macro {{ anchor }}.{{ kind }}(_name, _text) as
    case (select tokenizer from {{ anchor }}.corpus(_name))
        {% for known in tokenizers %}
            when '{{ known.name }} {{ known.keep_case | lower }}'
                then {{ known.schema }}.{{ kind }}(cast(_text as varchar))
        {% endfor %}
        when '' then [['']]
        else error('SQL cannot run a sub-word tokenizer. Use Python or the command line.')
    end;
{% endfor %}
