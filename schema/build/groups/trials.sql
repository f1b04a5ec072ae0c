-- The texts on which a group is tried. People classify more than documents, so there are three
-- kinds: held-out units, their single sentences, and snippets of $snippet tokens from within those.
-- In:  held_out, of which $most sentences are used. Units have about $budget tokens in all, and
--      each at most a twentieth of that.
-- Out: a row per sentence of a trial, as text/sequences.sql has them, with its `true_id`.
create or replace temporary table trials as
with beginnings as (
    select * from held_out
    qualify sum(tokens) over (partition by unit order by sentence_id) - tokens < $budget / 20
),

-- A unit is tried as often as it counts. Only the copies that can be among the $most are made.
repeated as (
    select
        *,
        unnest(range(needed)) as copy_number
    from (
        select
            *,
            cast(least(copies, $most // count(*) over own + 1) as bigint) as needed
        from beginnings
        window own as (partition by unit)
        qualify sum(copies) over (order by shuffled, unit) - sum(copies) over own < $most
    ) as reachable
),

sampled as (
    select
        *,
        sum(tokens) over in_turn - tokens < $budget as is_whole
    from repeated
    window in_turn as (order by shuffled, unit, copy_number, sentence_id)
    qualify row_number() over in_turn <= $most
),

sentences as (
    select
        sampled.member_id,
        sampled.unit,
        sampled.copy_number,
        sampled.sentence_id,
        sampled.is_whole,
        list(words.word order by tokens.position)[2:-2] as words
    from sampled
    inner join _lmdb.tokens as tokens on sampled.sentence_id = tokens.sentence_id
    inner join selected_words as words on tokens.word_id = words.word_id
    group by all
),

-- Characters are cut at a space, if there is one near.
snippets as (
    select
        * exclude (words),
        words[len(words) // 3 + 1:] as later,
        later[coalesce(list_position(later[:$snippet // 2], '▁'), 0) + 1:][:$snippet] as begun,
        begun[:-coalesce(list_position(list_reverse(begun)[:$snippet // 2], '▁'), 0) - 1] as cut
    from sentences
    where len(words) > $snippet
),

pieces as (
    select
        *,
        'unit' as kind,
        unit as place
    from sentences
    where is_whole
    union all by name
    select
        *,
        'sentence' as kind,
        sentence_id as place
    from sentences
    where is_whole
    qualify count(*) over (partition by unit, copy_number) > 1
    union all by name
    select
        member_id,
        unit,
        copy_number,
        sentence_id,
        cut as words,
        'snippet' as kind,
        sentence_id as place
    from snippets
)

select
    dense_rank() over (order by kind, unit, copy_number, place) as text_id,
    row_number() over (order by kind, unit, copy_number, sentence_id) as sentence_id,
    kind,
    member_id as true_id,
    {{ ROOT }} as member_id,
    1 as first_asked,
    ['<s>'] || words || ['</s>'] as words
from pieces
