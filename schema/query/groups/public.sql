-- What an analyst sees of a group, beside query/public.sql.
create or replace view {{ public }}.labels as
select
    label,
    documents,
    cast(documents as double) / sum(documents) over () as prior,
    ngrams
from {{ storage }}.members
order by member_id asc;

comment on view {{ public }}.labels is 'A row per member, with its share of the documents.';

create or replace macro {{ public }}.classify(text, uniform := false) as
{{ storage }}.label_of({{ as_text }}(text), uniform);

comment on macro {{ public }}.classify is
'The likeliest label of a text, or NULL without evidence. After FROM, it also gives prob.';

create or replace macro {{ public }}.classify(text, k := 1, uniform := false) as table
select * from {{ storage }}.classify({{ as_text }}(text), k, uniform);

comment on macro table {{ public }}.classify is
'The k likeliest labels of a text. uniform := true leaves out the priors.';

create or replace macro {{ public }}.classify_table(
    table_name, text_column, uniform := false, prefix := ''
) as table
select * from {{ storage }}.classify_table(table_name, text_column, uniform, prefix);

comment on macro table {{ public }}.classify_table is
'A table with the likeliest label and its prob for one column, named after the prefix.';
