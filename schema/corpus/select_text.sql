-- The text that a command works on: its tokens, its words, and its documents with their sources.
-- A view takes no parameters, so the corpus is a variable.
{% for name, table in [('tokens', 'tokens'), ('words', 'words'), ('sources', 'sourced_documents')] %}
    create or replace temporary view selected_{{ name }} as
    select * from _lmdb.{{ table }}
    where corpus_id = getvariable('corpus_id');
{% endfor %}
