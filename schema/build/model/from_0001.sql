-- In:  a model of format 0001. Out: the tables and views that a new model is stored from.
create or replace temporary table model_words as
select
    word,
    word_id
from {{ storage }}.vocabulary;

create or replace temporary table model_discounts as select * from {{ storage }}.discounts;

create or replace temporary table model_date as
select created_at from _lmdb.models
where name = getvariable('model_name');

-- `mle` had no row for a word that it never saw.
create or replace temporary view backoff_form_1 as
select
    words.word_id,
    unigrams.log10_prob,
    coalesce(unigrams.log10_backoff, 0) as log10_backoff,
    coalesce(unigrams.raw_count, 0) as raw_count
from model_words as words
left join {{ storage }}.ngrams as unigrams on words.word_id = unigrams.word_id and unigrams.n = 1;

{% for n in range(2, order + 1) %}
    create or replace temporary view backoff_form_{{ n }} as
    select
        {{ ngram_key(n) }},
        log10_prob,
        log10_backoff,
        raw_count
    from {{ storage }}.ngrams
    where n = {{ n }};
{% endfor %}
