-- What the jobs on a corpus share. Each reads selected_tokens, selected_words, selected_sources
-- and the one row _lm_arguments. Python defines those, or else a macro of macros.sql does.

-- Text as sentences. A macro learns its tokenizer only when it is called.
{% macro split(kind, text) -%}
    {% if tokenizers is undefined -%}
        {{ tokenizer }}.{{ kind }}({{ text }})
    {%- else -%}
        case (select _lm_corpus.tokenizer_key from _lm_corpus)
            {% for known in tokenizers -%}
                when '{{ known.name }} {{ known.keep_case | lower }}'
                    then {{ known.schema }}.{{ kind }}({{ text }})
            {% endfor -%}
            when '' then [['']]
            else error('SQL cannot run a sub-word tokenizer. Use Python or the command line.')
        end
    {%- endif %}
{%- endmacro %}

-- The sentences of a phrase, for `_lmdb.pattern`.
{% macro phrase(text) -%}
    {{ split('marked_sentences', "replace(" ~ text ~ ", '\\*', '" ~ LITERAL_STAR ~ "')") }}
{%- endmacro %}

{% macro is_wordlike(word) -%}
    regexp_matches({{ word }}, '[{{ WORDLIKE }}]')
{%- endmacro %}

-- Dunning's (1993) G² = 2 Σ O ln(O / E) of a two-by-two table, from one cell and its margins.
{% macro log_likelihood(cell, row, column, total) -%}
    greatest(0, 2 * (
        {% for term in [
            cell, row ~ ' - ' ~ cell, column ~ ' - ' ~ cell,
            [total, row, column] | join(' - ') ~ ' + ' ~ cell
        ] -%}
            {% set in_row = row if loop.index <= 2 else total ~ ' - ' ~ row -%}
            {% set in_column = column if loop.index is odd else total ~ ' - ' ~ column -%}
            {{ '' if loop.first else '+ ' }}case
                when {{ term }} = 0 then 0
                else ({{ term }}) * ln(({{ term }}) / ({{ in_row }}) * {{ total }} / ({{ in_column }}))
            end
        {% endfor -%}
    ))
{%- endmacro %}
