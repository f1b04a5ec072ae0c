-- Adds to `wanted` (n, word_id, prev_1, …) the contexts that it lacks, from the top order down.
-- A context must be an n-gram itself, to carry its back-off weight.
{% set columns = ngram_key(order) %}
{% for n in range(order, 2, -1) %}
    insert into wanted (n, {{ columns | join(', ') }})
    select
        {{ n - 1 }} as n,
        {% for column in columns[1:] %}
            {{ column }},
        {% endfor %}
        {{ PAD }} as padding
    from wanted
    where n = {{ n }}
    except
    select
        n,
        {{ columns | join(', ') }}
    from wanted
    where n = {{ n - 1 }};
{% endfor %}
create or replace temporary view numbered as
select
    rowid as id,
    *
from wanted;
