-- In:  labelled. Out: a row per member; and their tokens, as the text to train on.
create or replace temporary table labels as
select
    cast(row_number() over (order by label) as integer) as member_id,
    label,
    cast(sum(weight) as bigint) as documents
from labelled
where label is not null
group by label;

create or replace temporary table document_members as
select
    labelled.document_id,
    labelled.weight as copies,
    labels.member_id
from labelled
inner join labels on labelled.label = labels.label;

create or replace temporary view member_tokens as
select
    tokens.*,
    document_members.member_id
from _lmdb.tokens as tokens
inner join document_members on tokens.document_id = document_members.document_id
where tokens.corpus_id = getvariable('corpus_id');

create or replace temporary view selected_tokens as select * from member_tokens;
