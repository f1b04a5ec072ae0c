-- In:  _texts, as text/sequences.sql takes them, by name. Out: their posteriors.
create or replace macro {{ storage }}.classify_texts(_texts, _uniform) as table
with _lm_sequences as (select * from {{ tokenizer }}.sequences(_texts)),
_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences')),
_lm_likelihoods as (select * from {{ storage }}.likelihoods('_lm_tokens'))

select * from {{ storage }}.posteriors('_lm_likelihoods', _uniform);

-- In:  one text. Out: a row for each of its _k likeliest labels, or one without a label.
create or replace macro {{ storage }}.classify(_text, _k, _uniform) as table
with _lm_texts as (
    select
        cast(0 as bigint) as text_id,
        {{ ROOT }} as member_id,
        cast(_text as varchar) as passage,
        true as has_bos,
        true as has_eos,
        cast(_k as bigint) as _lm_k,
        cast(_uniform as boolean) as _lm_uniform
),

_lm_found as (
    select * from {{ storage }}.classify_texts('_lm_texts', (select _lm_uniform from _lm_texts))
)

select
    texts.passage as text,
    found.label,
    found.prob
from _lm_texts as texts
left join _lm_found as found on texts._lm_k >= found.rank
order by found.rank asc;

-- The likeliest label, as a scalar. The text is cut into runs as in query/score.sql, and each
-- hands up one list: its words, lettered and oov, and then each member's score. Even at
-- order 1, it brings the token before it, for `likelihoods`.
create or replace macro {{ storage }}.label_of(_text, _uniform) as (
    with _lm_sums as (
        select _lmdb.added(list((
            select _lmdb.added(list((
                select _lmdb.added(list((
                    with _lm_tokens as (
                        select *
                        from {{ storage }}.run_tokens(_lm_short.run, _lm_short.skipped, {{ ROOT }})
                    )

                    select
                        [max(words), max(lettered), max(oov)]
                        || list(fixed_log10 order by member_id asc)
                    from {{ storage }}.likelihoods('_lm_tokens')
                )))
                from _lmdb.runs(_lm_medium.run, _lm_medium.skipped, 32, {{ order }})
                    as _lm_short
            )))
            from _lmdb.runs(_lm_long.run, _lm_long.skipped, 1024, {{ order }}) as _lm_medium
        ))) as sums
        from _lmdb.runs({{ storage }}.marked(_text, true, true), 1, 32768, {{ order }})
            as _lm_long
    ),

    _lm_likelihoods as (
        select
            0 as text_id,
            sums[1] as words,
            sums[2] as lettered,
            sums[3] as oov,
            generate_subscripts(sums[4:], 1) as member_id,
            unnest(sums[4:]) as fixed_log10
        from _lm_sums
    ),

    _lm_arguments as (select cast(_uniform as boolean) as _lm_uniform)

    select label
    from {{ storage }}.posteriors('_lm_likelihoods', (select _lm_uniform from _lm_arguments))
    where rank = 1
);

-- In:  a table of the caller's and one of its columns, by name.
-- Out: its rows, in their order, with the likeliest label of that column.
create or replace macro {{ storage }}.classify_table(_table, _column, _uniform, _prefix) as table
with _lm_rows as materialized (
    select * from _lmdb.numbered_rows(_table, ['label', 'prob'], _prefix)
),

_lm_given as (
    select
        _lm_row as text_id,
        {{ ROOT }} as member_id,
        cast({{ as_text }}(_lm_text) as varchar) as passage,
        true as has_bos,
        true as has_eos
    from _lmdb.text_column('_lm_rows', _column)
),

_lm_answers as (
    select * from {{ storage }}.classify_texts('_lm_given', _uniform)
    where rank = 1
)

select * exclude (_lm_row)
from _lm_rows
left join _lmdb.prefixed('_lm_answers', ['label', 'prob'], _prefix) using (_lm_row)
order by _lm_row asc;
