-- In place of public.sql, for an external model whose files have an older format.
create or replace macro {{ storage }}.outdated() as error(
    'The files of the external model {{ name }} have an older format. Run `lmdb-sql upgrade '
    || 'STORE --model {{ name }}` with --allow-path ' || {{ folder }} || '.'
);

{% for signature in [
    "prob(word, context := '')", 'score(text, bos := true, eos := true)', 'tokenize(text)'
] %}
    create or replace macro {{ public }}.{{ signature }} as {{ storage }}.outdated();
{% endfor %}

{% for signature in [
    "next_words(context := '', k := 10, prefix := '')",
    'complete(text, k := 5)',
    'fill(text, k := 5)',
    'explain(text, bos := true, eos := true)',
    "score_table(table_name, text_column, bos := true, eos := true, prefix := '')",
] %}
    create or replace macro {{ public }}.{{ signature }} as table
    select 1 as nothing
    where {{ storage }}.outdated();
{% endfor %}

create or replace view {{ public }}.ngrams as
select
    1 as n,
    '' as context,
    '' as word,
    0e0 as log10_prob,
    0e0 as log10_backoff
where {{ storage }}.outdated();
