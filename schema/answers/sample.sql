-- Draws one next word for each history (a list of words), from a uniform number in [0, 1).
-- The distribution is sharpened by the temperature, cut to the top k words, then cut to the
-- fewest that hold top p of what is left.
create or replace macro {{ storage }}.sample(
    _histories, _draws, _temperature, _top_k, _top_p
) as table
with _lm_draws as (
    select
        generate_subscripts(_draws, 1) as text_id,
        unnest(_draws) as draw
),

_lm_request as (
    select
        _top_k as k,
        '' as prefix
),

_lm_sequences as (
    {% with histories = '_histories' %}
        {% include 'answers/steps/history_sequences.sql' %}
    {% endwith %}
),

_lm_ranked as (
    select
        text_id,
        word,
        row_number() over likeliest_first as rank,
        pow(10, (log10_prob - first_value(log10_prob) over likeliest_first) / _temperature)
            as weight
    from (
        {% include 'answers/steps/distribution.sql' %}
    ) as distribution
    window likeliest_first as (partition by text_id order by log10_prob desc, word asc)
    qualify rank <= _top_k
),

-- Whole numbers, so that the running sums, and with them the draw, are exactly repeatable.
_lm_running as materialized (
    select
        text_id,
        word,
        rank,
        cast(weight * 1e15 as bigint) as mass,
        sum(mass) over (partition by text_id order by rank rows unbounded preceding) as mass_so_far
    from _lm_ranked
),

_lm_nucleus as (
    select
        text_id,
        min(running.mass_so_far) as mass
    from _lm_running as running
    inner join (
        select
            text_id,
            max(mass_so_far) as total
        from _lm_running
        group by text_id
    ) as totals using (text_id)
    where cast(running.mass_so_far as double) >= _top_p * cast(totals.total as double)
    group by text_id
)

select
    text_id as history_number,
    arg_min(running.word, running.rank) as word
from _lm_running as running
inner join _lm_nucleus as nucleus using (text_id)
inner join _lm_draws as draws using (text_id)
where cast(running.mass_so_far as double) >= draws.draw * cast(nucleus.mass as double)
group by text_id;
