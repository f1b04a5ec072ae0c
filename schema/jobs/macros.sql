-- The jobs on a corpus, for analysts. Like ngram_counts, they read the store through its anchor.
{% macro text_of(name, side) -%}
    {% set chosen = '_lm_corpus' if side == 'selected' else '_lm_other_corpus' -%}
    {{ chosen }} as materialized (
        select
            corpora.name,
            corpora.tokenizer || ' ' || corpora.keep_case as tokenizer_key,
            coalesce(
                corpora.corpus_id, error('There is no corpus ' || given.name || '; see corpora.')
            ) as corpus_id
        from (select cast({{ name }} as varchar) as name) as given
        left join {{ anchor }}.corpora as corpora on lower(given.name) = lower(corpora.name)
    ),
    {% for table in ['tokens', 'words', 'sources'] -%}
        {{ side }}_{{ table }} as not materialized (
            select * from {{ anchor }}.{{ table }}
            where corpus_id = (select chosen.corpus_id from {{ chosen }} as chosen)
        ){{ '' if loop.last else ',' }}
    {% endfor -%}
{% endmacro %}

create or replace macro {{ main }}.find(corpus, phrase, width := 5) as table
with _lm_arguments as (
    select
        cast(phrase as varchar) as _lm_phrase,
        cast(width as bigint) as _lm_width,
        9223372036854775807 as _lm_limit
),

{{ text_of('corpus', 'selected') }}

select * from (
    {% include 'jobs/find.sql' %}
) as job;
comment on macro table {{ main }}.find is
'A row per place where the phrase occurs, with the words around it. * stands for any one word.';

create or replace macro {{ main }}.next_unbounded(corpus, context, k := 10) as table
with _lm_arguments as (
    select
        cast(context as varchar) as _lm_context,
        cast(k as bigint) as _lm_k,
        '' as _lm_prefix,
        1 as _lm_least,
        2147483647 as _lm_most
),

{{ text_of('corpus', 'selected') }}

select * from (
    {% with may_be_empty = true %}{% include 'jobs/unbounded.sql' %}{% endwith %}
) as job
where word is not null;
comment on macro table {{ main }}.next_unbounded is
'The k commonest words after the longest suffix of the context that occurs in the corpus.';

create or replace macro {{ main }}.overlap(corpus, table_name, text_column, n := 13) as table
with _lm_items as materialized (
    select
        row_number() over () as item,
        cast(_lm_text as varchar) as passage
    from (
        select columns('(?i)^' || regexp_escape(text_column) || '$') as _lm_text
        from query_table(table_name)
    ) as chosen
),

_lm_arguments as (
    select case when n >= 1 then n else error('overlap takes an n of 1 or more.') end as _lm_n
),

{{ text_of('corpus', 'selected') }}

select
    items.item,
    items.passage as text,
    job.* exclude (item)
from (
    {% include 'jobs/overlap.sql' %}
) as job
inner join _lm_items as items on job.item = items.item
order by items.item;
comment on macro table {{ main }}.overlap is
'A row per row of the table: the share of its n-grams that the corpus has, and its longest match.';

create or replace macro {{ main }}.collocations(
    corpus, min_count := 5, everything := false
) as table
with _lm_arguments as (
    select
        cast(min_count as bigint) as _lm_min_count,
        cast(everything as boolean) as _lm_everything
),

{{ text_of('corpus', 'selected') }}

select * from (
    {% include 'jobs/collocations.sql' %}
) as job;
comment on macro table {{ main }}.collocations is
'Pairs of words that stand together more often than by chance, with PMI and log-likelihood.';

create or replace macro {{ main }}.keywords(
    corpus, against, min_count := 5, everything := false
) as table
with {{ text_of('corpus', 'selected') }},
{{ text_of('against', 'reference') }},

_lm_arguments as (
    select
        cast(everything as boolean) as _lm_everything,
        case
            when _lm_corpus.tokenizer_key = _lm_other_corpus.tokenizer_key
                then cast(min_count as bigint)
            else error('The corpora have different tokenizers, so their words cannot be compared.')
        end as _lm_min_count
    from _lm_corpus
    cross join _lm_other_corpus
)

select * from (
    {% include 'jobs/keywords.sql' %}
) as job;
comment on macro table {{ main }}.keywords is
'Words that are commoner in one corpus than in another, with log ratio and log-likelihood.';

create or replace macro {{ main }}.trend(corpus, phrases, field) as table
with _lm_arguments as (
    select
        cast(phrases as varchar[]) as _lm_texts,
        cast(field as varchar) as _lm_field
),

{{ text_of('corpus', 'selected') }}

select * from (
    {% include 'jobs/trend.sql' %}
) as job;
comment on macro table {{ main }}.trend is
'How often each of a list of phrases occurs per million tokens, by a field of the metadata.';
