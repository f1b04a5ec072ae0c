-- In:  the stored models `parts`. Out: a row per word and per n-gram of any, in new ids.
--      ids_<i> pairs those with the ids of part i.
create temporary table model_words as
select
    word,
    cast(row_number() over (
        order by least(min(word_id), {{ UNK }} + 1) asc, max(log10_prob) desc, word asc
    ) as integer) as word_id
from (
    {% for part in parts %}
        select * from {{ part.schema }}.vocabulary
        {{ between(loop, 'union all') }}
    {% endfor %}
) as words
group by word;

{% for part in parts %}
    create temporary table ids_{{ loop.index }} as
    select
        model_words.word_id,
        vocabulary.word_id as part_id
    from model_words
    inner join {{ part.schema }}.vocabulary as vocabulary on model_words.word = vocabulary.word
    union all
    select
        {{ PAD }} as word_id,
        {{ PAD }} as part_id;
{% endfor %}

create temporary table chosen_ngrams as
{% for part in parts %}
    {% set ids = 'ids_' ~ loop.index %}
    select
        {% for column in ngram_key(order) %}
            {{ column ~ '_ids.word_id' if loop.index <= part.order else PAD }} as {{ column }},
        {% endfor %}
        ngrams.n
    from {{ part.schema }}.wide_ngrams as ngrams
    {% for column in ngram_key(part.order) %}
        left join {{ ids }} as {{ column }}_ids on ngrams.{{ column }} = {{ column }}_ids.part_id
    {% endfor %}
    {{ between(loop, 'union') }}
{% endfor %}
