-- One question at a time, by word ids. The other macros find their n-grams by joins, which suits a
-- million questions but takes tens of milliseconds to plan. With constant ids, a few filters do.
-- Each comes in two kinds: from the stored numbers alone, and with the counts of the context.
-- The spacing rule trips over the lines that the loop leaves empty. -- noqa: disable=LT01
{% import 'answers/steps/point_parts.sql' as parts with context %}

{% for has_counts in ([false, true] if has_fragments else [not smoother.backs_off]) %}
    {% set kind = 'counted' if has_counts else 'stored' %}

    create or replace macro {{ storage }}.{{ kind }}_prob(_word_id, {{ parts.parameters }}) as table
    with _lm_evidence as (
        select
            _word_id as word_id,
            _n as n,
            *
        from ({{ parts.matches('_word_id', has_counts) }}) as matches
        {% if has_counts %}
            left join (
                select counted.* exclude (n) from ({{ parts.counted() }}) as counted
            ) as counts on true
            left join (
                select successors.raw_count
                from ({{ parts.successors() }} and word_id = _word_id) as successors
            ) as own on true
        {% endif %}
    )

    select
        prob,
        log10_prob,
        matched_order
    from (
        {% include 'answers/steps/rule.sql' %}
    ) as answer;

    -- The candidates are those of steps/distribution.sql.
    create or replace macro {{ storage }}.{{ kind }}_next_words(
        _k, _prefix, {{ parts.parameters }}
    ) as table
    with _lm_followers as (
        select
            n,
            word_id,
            log10_prob,
            raw_count
        from {{ storage }}.ngrams
        {% if smoother.backs_off %}
            where
                {{ parts.after_suffix(parts.ids) }}
                and n between {{ '1' if has_counts else '2' }} and _n
        {% else %}
            where {{ parts.is_successor }}
        {% endif %}
    ),

    _lm_candidates as (
        select
            word_id,
            {% if has_counts %}max(case when n = _n then raw_count end) as raw_count,{% endif %}
            max(case when n <= {{ parts.longest(has_counts) }} then n end) as follower_n,
            arg_max(log10_prob, case when n <= {{ parts.longest(has_counts) }} then n end)
                as follower_log10_prob
        from (
            select * from _lm_followers
            {% if smoother.covers_unseen %}
                union all by name
                select word_id from {{ storage }}.vocabulary
                where
                    case
                        when _prefix <> '' then _lmdb.begins_with(word, _prefix)
                        {% if smoother.interpolates %}
                            else prob_rank <= _k + 2
                        {% else %}
                            else prob_rank <= (select count(*) + _k + 2 from _lm_followers)
                        {% endif %}
                    end
            {% endif %}
        ) as words
        where word_id not in ({{ BOS }}, {{ UNK }})
        group by word_id
    ),

    _lm_evidence as (
        select
            candidates.*,
            vocabulary.word,
            {% if has_counts %}counted.* exclude (n),{% endif %}
            {% if smoother.backs_off %}
                coalesce(candidates.follower_log10_prob, vocabulary.log10_prob)
                    as matched_log10_prob,
                coalesce(candidates.follower_n, 1) as matched_n,
                weights.backoffs,
            {% endif %}
            _n as n
        from _lm_candidates as candidates
        inner join {{ storage }}.vocabulary as vocabulary on candidates.word_id = vocabulary.word_id
        {% if smoother.backs_off %}
            cross join ({{ parts.matches(none, has_counts) }}) as weights
        {% endif %}
        {% if has_counts %}left join ({{ parts.counted() }}) as counted on true{% endif %}
        where _prefix = '' or _lmdb.begins_with(vocabulary.word, _prefix)
    )

    select
        word,
        prob,
        log10_prob,
        matched_order
    from (
        {% include 'answers/steps/rule.sql' %}
    ) as answers
    {% if not smoother.interpolates %}where prob > 0{% endif %}
    order by log10_prob desc, word asc
    limit _k;
{% endfor %}
