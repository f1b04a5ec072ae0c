-- An analyst's text, as the tokenizer's macros take it.
{% macro argument(name) -%}
    {% if takes_pieces %}{{ tokenizer }}.packed({{ name }}){% else %}{{ name }}{% endif %}
{%- endmacro %}
