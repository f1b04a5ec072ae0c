-- Undoes public.sql.
{% for name in ['prob', 'score', 'tokenize'] %}
    drop macro if exists {{ public }}.{{ name }};
{% endfor %}
{% for name in ['next_words', 'complete', 'fill', 'explain', 'score_table'] %}
    drop macro table if exists {{ public }}.{{ name }};
{% endfor %}
drop view if exists {{ public }}.ngrams;
{% if is_group %}
    drop macro if exists {{ public }}.classify;
    drop macro table if exists {{ public }}.classify;
    drop macro table if exists {{ public }}.classify_table;
    drop view if exists {{ public }}.labels;
{% endif %}
