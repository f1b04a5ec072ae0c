-- In:  the variable corpus_id, because a view takes no parameters.
-- Out: the text that a command works on, in views with a row per token, word and document.
{% for name in ['tokens', 'words', 'origins'] %}
    create or replace temporary view selected_{{ name }} as
    select * from _lmdb.{{ name }}
    where corpus_id = getvariable('corpus_id');
{% endfor %}
