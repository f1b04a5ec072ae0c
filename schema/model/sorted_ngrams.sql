-- One order, sorted by the nearest words of the context, so that zone maps lead a look-up to
-- its row group and no index is needed. A longer key sorts slower and prunes no better.
{% set second = 'prev_2' if n > 2 else 'word_id' %}
select {{ '*' if keeps_counts else '* exclude (raw_count)' }}
from backoff_form_{{ n }}
{% if n == 1 %}
    order by word_id
{% elif keeps_counts %}
    where prev_1 between $low and $high
    -- N-grams seen once share their count and weight; together, those shrink to a few runs.
    order by
        prev_1,
        cast(32768 * cast(raw_count = 1 as integer) + least({{ second }}, 32767) as usmallint)
{% else %}
    where prev_1 between $low and $high
    order by prev_1, cast(least({{ second }}, 65535) as usmallint)
{% endif %}
