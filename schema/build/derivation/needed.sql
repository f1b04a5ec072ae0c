-- In:  the draft `ngrams`, and `rises`.
-- Out: `needed`, each n-gram with the highest threshold at which it stays. A context stays as long
--      as any n-gram after it does, and a unigram always does.
--      `thresholds`, the different ones that give different models, from the lowest up.
create temporary table unsorted as
select
    ngrams.id,
    ngrams.n,
    ngrams.log10_prob,
    ngrams.log10_backoff,
    ngrams.raw_count,
    coalesce(ngrams.context_id, -1) as context_id,
    coalesce(rises.rise, cast('inf' as double)) as rise
from temp.main.ngrams as ngrams
left join rises on {{ matching('ngrams', ngram_key(order), 'rises', ngram_key(order)) }};

{% for n in range(order, 2, -1) %}
    update unsorted
    set rise = longer.rise
    from (
        select
            context_id,
            max(rise) as rise
        from unsorted
        where n = {{ n }}
        group by context_id
    ) as longer
    where unsorted.id = longer.context_id and unsorted.rise < longer.rise;
{% endfor %}

create temporary table needed as
select * exclude (id) from unsorted
order by context_id;

drop table unsorted;

create temporary table thresholds as
select
    rise as threshold,
    row_number() over (order by rise) - 1 as place
from (
    select 0 as rise
    union
    select rise from needed
    where isfinite(rise)
    union
    select 2 * max(rise) + 1 as rise from needed
    where isfinite(rise)
) as candidates
where rise is not null;
