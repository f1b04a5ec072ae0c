-- Words that are commoner in the text than in reference_tokens and reference_words.
-- Arguments: _lm_min_count, _lm_everything (also punctuation).
-- Out: a row per such word. log_ratio is log2 of the ratio of its two rates, with half an
--      occurrence for none (Hardie 2014).
{% import 'jobs/parts.sql' as parts with context %}
with
{% for side in ['selected', 'reference'] %}
    _lm_{{ side }} as materialized (
        select
            words.word,
            counts.count
        from (
            select
                word_id,
                count(*) as count
            from {{ side }}_tokens
            where word_id > {{ EOS }}
            group by word_id
        ) as counts
        inner join {{ side }}_words as words on counts.word_id = words.word_id
    ),
{% endfor %}

_lm_both as (
    select
        here.word,
        here.count,
        coalesce(there.count, 0) as reference_count,
        (select sum(every.count) from _lm_selected as every) as size,
        (
            select coalesce(sum(every.count), error('There is no text to compare with.'))
            from _lm_reference as every
        ) as reference_size
    from _lm_selected as here
    left join _lm_reference as there on here.word = there.word
)

select
    word,
    count,
    reference_count,
    1e6 * count / size as per_million,
    1e6 * reference_count / reference_size as reference_per_million,
    log2(count / size * reference_size / greatest(reference_count, 0.5e0)) as log_ratio,
    {{ parts.log_likelihood(
        'count', 'size', '(count + reference_count)', '(size + reference_size)'
    ) }} as log_likelihood
from _lm_both
cross join _lm_arguments
where
    count >= _lm_min_count
    and count * reference_size > reference_count * size
    and (_lm_everything or ({{ parts.is_wordlike('word') }} and word <> '<unk>'))
order by log_likelihood desc, word asc
