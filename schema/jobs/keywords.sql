-- In:  _tokens and _words of a corpus, by name. Out: a row per word, with its count.
create or replace macro _lmdb.word_counts(_tokens, _words) as table
select
    words.word,
    counts.count
from (
    select
        word_id,
        cast(sum(weight) as bigint) as count
    from _lmdb.weighted(_tokens)
    where word_id > {{ EOS }}
    group by word_id
) as counts
inner join query_table(_words) as words on counts.word_id = words.word_id;

-- In:  _counts (count, reference_count, size, reference_size, …), by name.
-- Out: the rows that are commoner than in the reference. log_ratio is log2 of the ratio of the two
--      rates, with half an occurrence for none (Hardie 2014).
create or replace macro _lmdb.keyness(_counts, _min_count) as table
select
    * exclude (size, reference_size, _lm_min_count),
    1e6 * count / size as per_million,
    1e6 * reference_count / reference_size as reference_per_million,
    log2(cast(count as double) / size * reference_size / greatest(reference_count, 0.5e0))
        as log_ratio,
    _lmdb.log_likelihood(count, size, count + reference_count, size + reference_size)
        as log_likelihood
from query_table(_counts)
cross join (select cast(_min_count as bigint) as _lm_min_count) as arguments
where case
    when coalesce(reference_size, 0) = 0 then error('There is no text to compare with.')
    else count >= _lm_min_count and count * reference_size > reference_count * size
end;

-- In:  the tokens and words of two texts. With _everything, punctuation counts as words.
-- Out: a row per word that is commoner in the first.
create or replace macro _lmdb.keywords(
    _tokens, _words, _reference_tokens, _reference_words, _min_count, _everything
) as table
with _lm_arguments as (
    select
        cast(_min_count as bigint) as _lm_min_count,
        cast(_everything as boolean) as _lm_everything
),

_lm_selected as materialized (select * from _lmdb.word_counts(_tokens, _words)),

_lm_reference as materialized (
    select * from _lmdb.word_counts(_reference_tokens, _reference_words)
),

_lm_both as (
    select
        here.word,
        here.count,
        coalesce(there.count, 0) as reference_count,
        (select sum(every.count) from _lm_selected as every) as size,
        (select sum(every.count) from _lm_reference as every) as reference_size
    from _lm_selected as here
    left join _lm_reference as there on here.word = there.word
)

select * from _lmdb.keyness('_lm_both', (select _lm_min_count from _lm_arguments))
where
    (select _lm_everything from _lm_arguments) or (_lmdb.is_wordlike(word) and word <> '<unk>')
order by log_likelihood desc, word asc;
