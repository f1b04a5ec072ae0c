-- In:  _tokens and _words of a corpus, by name. With _everything, punctuation counts as words.
-- Out: a row per pair of words that stand together more often than chance has it. Over the N pairs
--      within a sentence, pmi = log2(c(a b) N / (c(a •) c(• b)))   (Church and Hanks 1990)
create or replace macro _lmdb.collocations(_tokens, _words, _min_count, _everything) as table
with _lm_arguments as (
    select
        cast(_min_count as bigint) as _lm_min_count,
        cast(_everything as boolean) as _lm_everything
),

_lm_pairs as materialized (
    select
        prev_1,
        word_id,
        cast(sum(weight) as bigint) as count
    from (
        select
            word_id,
            weight,
            lag(word_id) over (partition by sentence_id order by position asc) as prev_1
        from _lmdb.weighted(_tokens)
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
    log2(cast(count as double) / as_first * total / as_second) as pmi,
    _lmdb.log_likelihood(count, as_first, as_second, total) as log_likelihood
from _lm_margins as pairs
inner join query_table(_words) as firsts on pairs.prev_1 = firsts.word_id
inner join query_table(_words) as seconds on pairs.word_id = seconds.word_id
cross join _lm_arguments
where
    count >= _lm_min_count
    and count * total > as_first * as_second
    and (_lm_everything or (
        _lmdb.is_wordlike(firsts.word)
        and _lmdb.is_wordlike(seconds.word)
        and {{ UNK }} not in (pairs.prev_1, pairs.word_id)
    ))
order by log_likelihood desc, first asc, second asc;
