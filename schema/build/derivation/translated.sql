-- In:  numbered, the n-grams of a mix; and `ids`, which pairs its word ids with those of one part.
-- Out: those whose last word the part knows, in its ids. Other words of a context are <unk>.
select
    numbered.id,
    {% for column in ngram_key(order) %}
        coalesce({{ column }}_ids.part_id, {{ UNK }}) as {{ column }},
    {% endfor %}
    numbered.n
from numbered
{% for column in ngram_key(order) %}
    left join {{ ids }} as {{ column }}_ids on numbered.{{ column }} = {{ column }}_ids.word_id
{% endfor %}
where word_id_ids.part_id is not null
