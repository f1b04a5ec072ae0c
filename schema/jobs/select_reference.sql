-- In:  the variable reference_id. Out: that corpus without the selected text, for keywords.sql.
create temporary view reference_tokens as
select tokens.*
from _lmdb.tokens as tokens
anti join selected_origins on tokens.document_id = selected_origins.document_id
where tokens.corpus_id = getvariable('reference_id');

create temporary view reference_words as
select * from _lmdb.words
where corpus_id = getvariable('reference_id');
