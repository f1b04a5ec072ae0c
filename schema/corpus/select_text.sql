-- In:  the variable corpus_id, because a view takes no parameters.
-- Out: the text that a command works on, in views with a row per token, word and document.
{% for name, table in [('tokens', 'tokens'), ('words', 'words'), ('sources', 'sourced_documents')] %}
    create or replace temporary view selected_{{ name }} as
    select * from _lmdb.{{ table }}
    where corpus_id = getvariable('corpus_id');
{% endfor %}
