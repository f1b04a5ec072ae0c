-- One order, sorted by the nearest words of the context, so that zone maps lead a look-up to
-- its row group and no index is needed. N-grams seen once share their count and back-off weight;
-- kept together, those columns shrink to a few runs. A longer key sorts slower and prunes no better.
select {{ '*' if keeps_counts else '* exclude (raw_count)' }}
from backoff_form_{{ n }}
{% if n == 1 %}
    order by word_id
{% else %}
    where prev_1 between $low and $high
    order by prev_1, cast(
        case when raw_count = 1 then 32768 else 0 end
        + least({{ 'prev_2' if n > 2 else 'word_id' }}, 32767) as usmallint
    )
{% endif %}
