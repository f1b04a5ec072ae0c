-- In:  shares, of order n. Their discounts and totals are those of the unpruned counts.
-- Out: a row per n-gram that pruning keeps: of the model's words, and common enough.
select
    {{ ngram_key(n) }},
    raw_count,
    share
from shares
where
    raw_count > (
        select thresholds.threshold from thresholds
        where thresholds.n = {{ n }}
    )
    {% for column in ngram_key(n) %}
        and {{ column }} <= (select max(model_words.word_id) from model_words)
    {% endfor %}
