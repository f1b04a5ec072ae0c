-- In:  model_words, and the ngrams of the orders that are to be pruned.
-- Out: one row, with what the user is told of a limited vocabulary and of pruning.
select
    {% for n in pruned_orders %}
        (select count(*) from ngrams_{{ n }}) as unpruned_{{ n }},
    {% endfor %}
    sum(case when word_id = {{ UNK }} then frequency else 0 end)
    / nullif(sum(case when word_id >= {{ UNK }} then frequency end), 0) as unknown_share
from model_words
