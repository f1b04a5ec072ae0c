-- In:  discounted of order n, from the unpruned counts; and thresholds, the highest count to drop.
-- Out: a row per n-gram that pruning keeps: of the model's words, and common enough.
select
    {{ ngram_key(n) }},
    raw_count,
    -- What is left for the other words would be lost where a context has seen every word.
    case
        when {{ only_others }} and types = round(1 / uniform_prob) then weight / total
        else discounted_prob
    end as discounted_prob
from discounted
where
    raw_count > (
        select thresholds.threshold from thresholds
        where thresholds.n = {{ n }}
    )
    {% for column in ngram_key(n)[:n] %}
        and {{ column }} <= (select max(model_words.word_id) from model_words)
    {% endfor %}
