-- In:  selected_documents, and the variable corpus_id. Deletes them, and all that only they needed.
delete from _lmdb.tokens
where document_id in (select selected.document_id from selected_documents as selected);

delete from _lmdb.documents
where document_id in (select selected.document_id from selected_documents as selected);

{% for item, last_marker in [('word', UNK), ('form', 0)] %}
    delete from _lmdb.{{ item }}s
    where corpus_id = getvariable('corpus_id') and {{ item }}_id > {{ last_marker }}
        and {{ item }}_id not in (
            select distinct coalesce(tokens.{{ item }}_id, 0) from _lmdb.tokens as tokens
            where tokens.corpus_id = getvariable('corpus_id')
        );
{% endfor %}
