-- As probabilities.sql, from the tables of shares and leftovers.
-- Out: a row per kept n-gram of order n, with its probability.
{% import 'shared/normalizing.sql' as normalizing %}
{% set is_complete = smoother.has_fixed_weight or (n > 1 and not smoother.interpolates) %}
select
    {% for column in ngram_key(n) %}
        shares.{{ column }},
    {% endfor %}
    shares.raw_count,
    {% if is_complete %}
        shares.share as prob
    {% elif n == 1 and not variant.interpolates_unigrams %}
        -- As in SRILM, all that the unigrams leave goes to <unk>.
        shares.share + case when shares.word_id = {{ UNK }} then leftovers.leftover else 0 end
            as prob
    {% elif smoother.interpolates %}
        shares.share + leftovers.leftover * shorter.prob as prob
    {% else %}
        case when shares.raw_count > 0 then shares.share else leftovers.leftover * shorter.prob end
            as prob
    {% endif %}
from shares_{{ n }} as shares
{% if not is_complete %}
    left join leftovers_{{ n }} as leftovers
        on {{ matching('shares', context_key(n), 'leftovers', context_key(n)) }}
    {{ normalizing.join_shorter(n) }}
{% endif %}
