-- What keywords.sql compares with: another corpus, or the rest of the same one.
create temporary view reference_tokens as
select tokens.*
from _lmdb.tokens as tokens
{% if is_rest %}
    anti join selected_documents on tokens.document_id = selected_documents.document_id
{% endif %}
where tokens.corpus_id = getvariable('reference_id');

create temporary view reference_words as
select * from _lmdb.words
where corpus_id = getvariable('reference_id');
