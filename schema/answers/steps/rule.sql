-- From evidence to probability: the back-off rule of SQL. Python's is in walking/walker.py.
-- In:  _lm_evidence, a row per word asked about, with
--        n, raw_count         the length and count of the whole n-gram, context and word;
--        total, types, …      the statistics of its context, where the answer comes from counts;
--        matched_log10_prob,  the longest stored n-gram that ends the question, and its length;
--        matched_n
--        backoffs             the back-off weights of the context's last 1, 2, … words.
-- Out: the same rows, with prob, log10_prob and matched_order.
{% set has_counts = has_counts | default(has_fragments or not smoother.backs_off) %}
{% if has_counts or smoother.has_fixed_weight %}
    {% import smoother.file as formula with context %}
{% endif %}
{% if smoother.backs_off %}
    select
        *,
        {% if smoother.has_fixed_weight %}
            cast(
                matched_log10_prob
                + (n - matched_n) * cast(log10({{ formula.fixed_weight }}) as decimal(9, 7))
                as double
            )
        {% else %}
            -- ARPA's rule: the longest match, times the weight of each longer context.
            cast(matched_log10_prob + coalesce(list_sum(backoffs[matched_n:]), 0) as double)
        {% endif %}
            as stored_log10_prob,
        case
            when word_id = {{ BOS }} then cast('-inf' as double)
            {% if not smoother.interpolates %}
            when stored_log10_prob < {{ IMPOSSIBLE }} / 2 then cast('-inf' as double)
            {% endif %}
            {% if has_counts %}
            when total is null then stored_log10_prob
            -- A fragment. The model of its length differs from this one only at its highest order,
            -- where it weighs by raw counts, so that one step is estimated here.
            else log10(
                {{ formula.own_share('coalesce(raw_count, 0)') }}
                + {{ formula.leftover() }}
                * case when n = 1 then uniform_prob else pow(10, stored_log10_prob) end
            )
            {% else %}
            else stored_log10_prob
            {% endif %}
        end as log10_prob,
        pow(10, log10_prob) as prob,
        cast(coalesce(
            {% if has_counts %}case when total is not null and raw_count > 0 then n end,{% endif %}
            matched_n,
            1
        ) as integer) as matched_order
    from _lm_evidence
{% else %}
    select
        *,
        case when prob > 0 then log10(prob) when prob = 0 then cast('-inf' as double) end
            as log10_prob,
        cast(case when raw_count > 0 then n else 0 end as integer) as matched_order
    from (
        select
            *,
            {{ formula.own_share('coalesce(raw_count, 0)') }}
            * cast(word_id <> {{ BOS }} as integer) as prob
        from _lm_evidence
    ) as estimated
{% endif %}
