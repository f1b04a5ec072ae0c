-- Adds one part's weighted probability of each n-gram of the mix. The part gives 0 to a word
-- outside its vocabulary, and reads such a word in a context as <unk>.
insert into weighted (id, prob)
with translated as (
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
)

select
    id,
    $weight * prob as prob
from (
    {% with asked = 'translated' %}{% include 'derivation/lookup.sql' %}{% endwith %}
) as probs
