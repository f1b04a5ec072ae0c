-- In:  selected_documents. Leaves only those in the views of select_text.sql.
{% for name, relation in [('tokens', '_lmdb.tokens'), ('origins', origins)] %}
    create or replace temporary view selected_{{ name }} as
    select * from {{ relation }}
    semi join selected_documents using (document_id)
    where corpus_id = getvariable('corpus_id');
{% endfor %}
