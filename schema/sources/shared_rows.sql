-- In:  the tables of own_rows.sql.
-- Out: _lm_pairs, the sources that have equal rows; and _lm_matched, each new row's document.
-- Equal rows of two sources are one row if either has ids. That does not hold for sources that
-- have other rows under the same ids, as shards that each count from 1 do, unless they were copies.
create temporary view _lm_known as
select
    known.*,
    null as place,
    sources.id_column is not null as has_ids,
    known.document_id not in (select document_id from _lmdb.documents) as is_removed
from _lmdb.source_rows as known
inner join _lmdb.sources as sources on known.source_id = sources.source_id
where sources.corpus_id = getvariable('corpus_id')
union all by name
select
    source_id,
    id_digest,
    row_digest,
    place,
    id_digest is not null as has_ids,
    false as is_removed
from _lm_arriving
where not is_copy;

-- Only the first equal row is looked at, so that a row that all sources have costs little.
create temporary table _lm_equal as
select
    arriving.place,
    arriving.source_id,
    other.*
from _lm_arriving as arriving
inner join (
    select
        row_digest,
        unnest(arg_min(
            {
                'other_id': source_id,
                'known_id': document_id,
                'known_place': place,
                'has_ids': has_ids
            },
            (place is not null, is_removed, not has_ids, source_id)
        )) as fields
    from _lm_known
    where
        row_digest in (
            select row_digest from _lm_arriving
            where own_id is null
        )
        and not (is_removed and (select bool_or(replaces) from _lm_arrivals))
    group by row_digest
) as other on arriving.row_digest = other.row_digest and arriving.source_id <> other.other_id
where
    arriving.own_id is null and arriving.turn = 1 and not arriving.is_copy
    and (arriving.id_digest is not null or other.has_ids) and not getvariable('appends');

create temporary table _lm_pairs as
with pairs as (
    select distinct
        source_id,
        other_id
    from _lm_equal
),

sides as (
    select
        pairs.*,
        arriving.id_digest,
        arriving.row_digest,
        arriving.own_id as document_id,
        true as is_own
    from pairs
    inner join _lm_arriving as arriving on pairs.source_id = arriving.source_id
    union all
    select
        pairs.*,
        known.id_digest,
        known.row_digest,
        known.document_id,
        false as is_own
    from pairs
    inner join _lm_known as known on pairs.other_id = known.source_id
)

select
    source_id,
    other_id,
    count(distinct row_digest) filter (where is_own)
    + count(distinct row_digest) filter (where not is_own)
    - count(distinct row_digest) as agreeing,
    case
        when count(id_digest) = count(*) then count(*) - count(distinct id_digest)
        else least(count(*) filter (where is_own), count(*) filter (where not is_own))
    end - agreeing as differing,
    differing = 0 or count(document_id) > count(distinct document_id) as are_one
from sides
group by source_id, other_id;

create temporary table _lm_matched as
with found as (
    select
        arriving.*,
        coalesce(arriving.own_id, shared.known_id) as document_id,
        case
            when document_id is null and not is_copy then coalesce(shared.known_place, place)
        end as first_place
    from _lm_arriving as arriving
    left join (
        select _lm_equal.* from _lm_equal
        inner join _lm_pairs using (source_id, other_id)
        where _lm_pairs.are_one
    ) as shared using (place)
)

select
    * replace (coalesce(
        document_id,
        (select coalesce(max(known.document_id), 0) from _lmdb.source_rows as known)
        + dense_rank() over (order by first_place)
    ) as document_id),
    own_id is not null as is_unchanged,
    coalesce(place = first_place, false) as is_first
from found;
