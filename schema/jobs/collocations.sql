-- Pairs of words that stand together more often than chance has it.
-- Arguments: _lm_min_count, _lm_everything (also pairs with punctuation).
-- Out: a row per pair. Over the N pairs of adjacent words within a sentence,
--      pmi = log2(c(a b) N / (c(a •) c(• b)))   (Church and Hanks 1990)
{% import 'jobs/parts.sql' as parts with context %}
with _lm_pairs as materialized (
    select
        prev_1,
        word_id,
        count(*) as count
    from (
        {% with tokens = 'selected_tokens', order = 2 %}
            {% include 'shared/histories.sql' %}
        {% endwith %}
    ) as histories
    where prev_1 > {{ EOS }} and word_id > {{ EOS }}
    group by prev_1, word_id
),

_lm_margins as (
    select
        *,
        sum(count) over (partition by prev_1) as as_first,
        sum(count) over (partition by word_id) as as_second,
        (select sum(every.count) from _lm_pairs as every) as total
    from _lm_pairs
)

select
    firsts.word as first,
    seconds.word as second,
    count,
    log2(count / as_first * total / as_second) as pmi,
    {{ parts.log_likelihood('count', 'as_first', 'as_second', 'total') }} as log_likelihood
from _lm_margins as pairs
inner join selected_words as firsts on pairs.prev_1 = firsts.word_id
inner join selected_words as seconds on pairs.word_id = seconds.word_id
cross join _lm_arguments
where
    count >= _lm_min_count
    and count * total > as_first * as_second
    and (_lm_everything or (
        {{ parts.is_wordlike('firsts.word') }}
        and {{ parts.is_wordlike('seconds.word') }}
        and {{ UNK }} not in (pairs.prev_1, pairs.word_id)
    ))
order by log_likelihood desc, first asc, second asc
