-- Stores one order, sorted by the nearest words of the context, so that zone maps lead a
-- look-up to its row group and no index is needed. A longer sort key takes twice the time
-- and prunes no better. N-grams seen once share their count and back-off weight; kept
-- together, those columns shrink to a few runs.
insert into {{ storage }}.ngrams by name
select * from {{ rows }}
{% if n == 1 %}
    order by word_id
{% else %}
    order by prev_1, raw_count = 1, {{ 'prev_2' if n > 2 else 'word_id' }}
{% endif %}
