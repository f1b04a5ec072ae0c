-- In place of public.sql, for an external model whose files have an older format.
{% for signature in ["prob(word, context := '')", 'score(text, bos := true, eos := true)'] %}
    create or replace macro {{ public }}.{{ signature }} as error({{ literal(message) }});
{% endfor %}

{% for signature in [
    "next_words(context := '', k := 10, prefix := '')",
    'explain(text, bos := true, eos := true)',
    "score_table(table_name, text_column, bos := true, eos := true, prefix := '')",
] %}
    create or replace macro {{ public }}.{{ signature }} as table
    select 1 as nothing
    where error({{ literal(message) }});
{% endfor %}

create or replace view {{ public }}.ngrams as
select
    1 as n,
    '' as context,
    '' as word,
    0e0 as log10_prob,
    0e0 as log10_backoff
where error({{ literal(message) }});
