-- In:  _lm_sequences, each ending in a placeholder word; _lm_request (k, prefix), one row.
-- Out: for each context, words with their probabilities, among them the k likeliest that begin
--      with the prefix.
-- A word that no stored n-gram puts after the context ranks as it does among the unigrams. So
-- it is enough to take those that one does, and the top k unigrams besides the two markers. Only
-- interpolation never lowers a word by storing it; without it, the unigrams go that much deeper.
{% set has_counts = has_fragments or not smoother.backs_off %}
with _lm_tokens as (
    {% include 'answers/steps/tokens.sql' %}
),

_lm_questions as materialized (
    {% include 'answers/steps/walk.sql' %}
),

_lm_suffixes as materialized (
    select
        text_id,
        {% if smoother.backs_off %}is_fragment and{% endif %} length = n - 1 as is_counted,
        case when length = 0 then {{ ROOT }} else context_ids[length] end as context_id
    from (
        select
            *,
            -- The unigrams are read whole only when their counts are the answer.
            {% if smoother.backs_off %}
                unnest(range(case when is_fragment and n = 1 then 0 else 1 end, n)) as length
            {% else %}
                n - 1 as length
            {% endif %}
        from _lm_questions
    ) as questions
),

_lm_followers as materialized (
    select
        suffixes.text_id,
        suffixes.is_counted,
        ngrams.n,
        ngrams.word_id,
        ngrams.log10_prob,
        ngrams.raw_count
    from _lm_suffixes as suffixes
    inner join {{ storage }}.ngrams as ngrams on suffixes.context_id = ngrams.context_id
    where ngrams.log10_prob is not null
),

{% if has_counts %}
_lm_successors as (
    select * from _lm_followers
    where is_counted
),

_lm_counted as (
    {% with key = ['text_id', 'n'] %}{% include 'answers/steps/counted_contexts.sql' %}{% endwith %}
),
{% endif %}

{% if smoother.covers_unseen %}
    _lm_depths as (
        select
            questions.text_id,
            -- With a prefix, the prefix alone narrows the unigrams.
            case when request.prefix = '' then request.k + 2 else 2147483647 end
            {% if not smoother.interpolates %}
                + (
                    select count(*) from _lm_followers as seen
                    where seen.text_id = questions.text_id
                )
            {% endif %}
                as depth
        from _lm_questions as questions
        cross join _lm_request as request
    ),
{% endif %}

_lm_candidates as (
    select
        text_id,
        word_id,
        max(case when is_counted then raw_count end) as raw_count,
        max(case when not is_counted then n end) as follower_n,
        arg_max(log10_prob, case when not is_counted then n end) as follower_log10_prob
    from (
        select * from _lm_followers
        {% if smoother.covers_unseen %}
            union all by name
            select
                depths.text_id,
                vocabulary.word_id
            from _lm_depths as depths
            inner join {{ storage }}.vocabulary as vocabulary
                on depths.depth >= vocabulary.prob_rank
            where _lmdb.begins_with(vocabulary.word, (select prefix from _lm_request))
        {% endif %}
    ) as words
    where word_id not in ({{ BOS }}{% if offers_unknown is undefined %}, {{ UNK }}{% endif %})
    group by text_id, word_id
),

_lm_evidence as (
    select
        candidates.text_id,
        candidates.word_id,
        candidates.raw_count,
        vocabulary.word,
        {% if has_counts %}counted.* exclude (text_id, n),{% endif %}
        {% if smoother.backs_off %}
            coalesce(candidates.follower_log10_prob, vocabulary.log10_prob) as matched_log10_prob,
            coalesce(candidates.follower_n, 1) as matched_n,
            questions.backoffs,
        {% endif %}
        questions.n
    from _lm_candidates as candidates
    inner join {{ storage }}.vocabulary as vocabulary on candidates.word_id = vocabulary.word_id
    inner join _lm_questions as questions on candidates.text_id = questions.text_id
    {% if has_counts %}
        left join _lm_counted as counted on candidates.text_id = counted.text_id
    {% endif %}
    where _lmdb.begins_with(vocabulary.word, (select prefix from _lm_request))
)

select
    text_id,
    word,
    prob,
    log10_prob,
    matched_order
from (
    {% include 'answers/steps/rule.sql' %}
) as answers
where prob > 0
