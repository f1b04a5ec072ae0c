-- Out: one row, with what the user is told of a limited vocabulary and of pruning.
select
    {% for n in range(1, order + 1) if is_pruned %}
        (select count(*) from ngrams_{{ n }}) as unpruned_{{ n }},
    {% endfor %}
    sum(case when word_id = {{ UNK }} then frequency else 0 end)
    / nullif(sum(case when word_id >= {{ UNK }} then frequency end), 0) as unknown_share
from model_words
