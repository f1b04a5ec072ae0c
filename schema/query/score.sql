-- The score of one text, as a scalar. Over a column, DuckDB copies what a subquery depends on into
-- each of its rows. So a text, which may be a whole book, is cut into ever shorter runs of tokens,
-- each level in a subquery that depends only on its own run.

-- In:  a text. Out: its tokens with their markers, one on each line.
create or replace macro {{ storage }}.marked(_text, _bos, _eos) as (
    select array_to_string(
        flatten(list_transform(
            case when len(sentences) = 0 then [[]] else sentences end,
            lambda one_sentence: ['<s>'] || one_sentence || ['</s>']
        ))[2 - cast(_lm_bos as integer):cast(_lm_eos as integer) - 2],
        chr(10)
    )
    from (
        select
            *,
            {{ tokenizer }}.sentences(_lm_text) as sentences
        from (
            select
                cast(_text as varchar) as _lm_text,
                cast(_bos as boolean) as _lm_bos,
                cast(_eos as boolean) as _lm_eos
            -- As in prob.sql, this makes a window function an error instead of a wrong answer.
            where true or _text is null
        ) as arguments
        where _lm_text is not null and _lm_bos is not null and _lm_eos is not null
    ) as split
);

-- In:  a run, as query/shared/runs.sql gives it.
-- Out: its tokens, which are asked about unless skipped.
create or replace macro {{ storage }}.run_tokens(_run, _skipped, _member_id) as table
with _lm_run as (
    select
        *,
        list_filter(
            generate_series(1, len(words) + 1),
            lambda place: place in (1, len(words) + 1) or words[place] = '<s>'
        ) as cuts
    from (
        select
            _skipped as skipped,
            _member_id as member_id,
            list_filter(string_split(_run, chr(10)), lambda token: token <> '') as words
    ) as given
),

_lm_sequences as (
    select
        0 as text_id,
        member_id,
        start as sentence_id,
        greatest(skipped - start + 1, cast(words[start] = '<s>' as integer)) as first_asked,
        words[start:after - 1] as words
    from (
        select
            words,
            skipped,
            member_id,
            unnest(cuts[:-2]) as start,
            unnest(cuts[2:]) as after
        from _lm_run
    ) as sentences
)

select * from {{ storage }}.tokens('_lm_sequences');

create or replace macro {{ storage }}.score(_text, _bos, _eos, _label) as (
    select sum((
        select sum((
            select sum((
                with _lm_tokens as (
                    select *
                    from {{ storage }}.run_tokens(_lm_short.run, _lm_short.skipped, _lm_member_id)
                )

                select coalesce(sum(_lmdb.fixed_point(log10_prob)), 0)
                from {{ storage }}.factors('_lm_tokens')
            ))
            from _lmdb.runs(_lm_medium.run, _lm_medium.skipped, 32, {{ order - 1 }}) as _lm_short
        ))
        from _lmdb.runs(_lm_long.run, _lm_long.skipped, 1024, {{ order - 1 }}) as _lm_medium
    ))
    from _lmdb.runs({{ storage }}.marked(_text, _bos, _eos), 0, 32768, {{ order - 1 }}) as _lm_long
    cross join (select {{ storage }}.member_id(_label) as _lm_member_id) as _lm_member
) / 1e7;
