-- In:  the variable reference_id. Out: that corpus without the selected text, for keywords.sql.
create temporary view reference_tokens as
select tokens.*
from _lmdb.tokens as tokens
anti join selected_origins on tokens.document_id = selected_origins.document_id
where tokens.corpus_id = getvariable('reference_id');

create temporary view reference_words as
select * from _lmdb.words
where corpus_id = getvariable('reference_id');

-- Both texts as group_keywords.sql takes them: one group, and documents of none.
create temporary view selected_groups as
select
    origins.document_id,
    origins.weight,
    selected_origins.corpus
from _lmdb.origins as origins
left join selected_origins on origins.document_id = selected_origins.document_id
where origins.corpus_id = getvariable('reference_id') or selected_origins.corpus is not null;
