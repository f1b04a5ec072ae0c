-- An analyst's text, as the tokenizer's macros take it.
{% macro argument(name) -%}
    {{ tokenizer ~ '.packed' if takes_pieces else '_lmdb.plain' }}({{ name }})
{%- endmacro %}
