-- The text that a command works on. A view takes no parameters, so the corpus is a variable.
create or replace temporary view selected_tokens as
select tokens.*
from _lmdb.tokens as tokens
{% if is_filtered %}
    semi join selected_documents on tokens.document_id = selected_documents.document_id
{% endif %}
where tokens.corpus_id = getvariable('corpus_id');

create or replace temporary view selected_words as
select * from _lmdb.words
where corpus_id = getvariable('corpus_id');
