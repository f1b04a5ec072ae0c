-- In:  chosen_ngrams (n, word_id, prev_1, …).
-- Adds the contexts that it lacks, from the top order down.
-- A context must be an n-gram itself, to carry its back-off weight. KenLM needs the suffixes too.
{% set columns = ngram_key(order) %}
{% for n in range(order, 2, -1) %}
    {% for part in [columns[1:n], columns[:n - 1]][:2 if adds_suffixes else 1] %}
        insert into chosen_ngrams (n, {{ columns }})
        select
            {{ n - 1 }} as n,
            {% for column in columns %}
                {{ part[loop.index0] | default(PAD) }}
                    as new_{{ column }}{{ between(loop, ',') }}
            {% endfor %}
        from chosen_ngrams
        where n = {{ n }}
        except
        select
            n,
            {{ columns }}
        from chosen_ngrams
        where n = {{ n - 1 }};
    {% endfor %}
{% endfor %}

create or replace temporary view numbered as
select
    rowid as id,
    *
from chosen_ngrams;
