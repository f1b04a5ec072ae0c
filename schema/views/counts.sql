-- Counts straight from the tokens, always current, through the window that training uses.

-- A macro looks its tables up in the caller's database. These views carry a name that no other
-- store has, so that there it fails instead of counting the wrong text.
create schema {{ anchor }};

create view {{ anchor }}.corpora as select * from _lmdb.corpora;

create view {{ anchor }}.words as select * from _lmdb.words;

create view {{ anchor }}.tokens as select * from _lmdb.tokens;

create view {{ anchor }}.sources as select * from (
    {% include 'shared/sources.sql' %}
) as sources;
comment on view {{ anchor }}.sources is 'Internal: how the macros of jobs read the documents.';
comment on view {{ anchor }}.corpora is 'Internal: how ngram_counts reads the corpora.';

comment on view {{ anchor }}.words is 'Internal: how ngram_counts reads the words.';

comment on view {{ anchor }}.tokens is 'Internal: how ngram_counts reads the tokens.';

{% for name, order in [('unigram_counts', 1), ('bigram_counts', 2), ('trigram_counts', 3)] %}
    create or replace view {{ main }}.{{ name }} as
    with _lm_corpora as (
        select * from _lmdb.corpora
    ),

    _lm_counts as (
        {% with tokens = '_lmdb.tokens', words = '_lmdb.words', length = order %}
            {% include 'views/ngram_counts.sql' %}
        {% endwith %}
    )

    select * from _lm_counts;

    comment on view {{ main }}.{{ name }} is
    'A row per {{ order }}-gram, with its count and count(context, word) / count(context).';
{% endfor %}

create or replace macro {{ main }}.ngram_counts(corpus, n) as table
with _lm_arguments as (
    select
        cast(corpus as varchar) as _lm_name,
        case
            when n between 1 and {{ MAX_ORDER }} then n
            else error('ngram_counts takes an n from 1 to {{ MAX_ORDER }}.')
        end as _lm_n
),

_lm_corpora as (
    select
        corpora.name,
        coalesce(
            corpora.corpus_id,
            error('There is no corpus ' || arguments._lm_name || '; see corpora.')
        ) as corpus_id
    from _lm_arguments as arguments
    left join {{ anchor }}.corpora as corpora on lower(arguments._lm_name) = lower(corpora.name)
    where arguments._lm_n > 0
),

_lm_counts as (
    {% with tokens = anchor ~ '.tokens', words = anchor ~ '.words',
        order = MAX_ORDER, length = 'n' %}
        {% include 'views/ngram_counts.sql' %}
    {% endwith %}
)

select * from _lm_counts;

comment on macro table {{ main }}.ngram_counts is
'A row per n-gram of the corpus, with its count and count(context, word) / count(context).';
