-- P(w | both sides) = P(text with w) / Σ P(text with v), over the words v of the vocabulary.
-- In:  a text with one blank.
-- Out: a row for each of the _k likeliest words there, truecased. Ties go by the word.
-- Only the factors of the blank and of the next order - 1 tokens differ, so only those are scored.
-- It is not called fill, because DuckDB 2.0 cannot call a macro of that name from another macro.
create or replace macro {{ storage }}.fillings(_text, _k, _label) as table
with _lm_arguments as (
    select
        replace(cast(_text as varchar), '{{ BLANK_TOKEN }}', ' ') as _lm_text,
        cast(_label as varchar) as _lm_label,
        cast(_k as bigint) as _lm_k
    where
        ({{ has_words }} or error('fill needs a model of words. Use next_words.'))
        and (not {{ has_fixed_weight }} or error('fill needs a model whose scores sum to 1.'))
),

_lm_split as materialized (
    select
        {{ storage }}.member_id(_lm_label) as member_id,
        string_split_regex(_lm_text, '{{ BLANK }}') as sides,
        {{ tokenizer }}.sentences(case
            when regexp_matches(_lm_text, {{ BLANK_IN_WORD }})
                then error('A blank stands for a whole word, so it cannot touch one.')
            when len(sides) = 2 then sides[1] || ' {{ BLANK_TOKEN }} ' || sides[2]
            else error('The text must have one blank, written as ___ or [MASK].')
        end) as sentences
    from _lm_arguments
    where _lm_text is not null
),

_lm_blank as materialized (
    select
        member_id,
        sides[1] as earlier,
        list_filter(sentences, lambda one: list_contains(one, '{{ BLANK_TOKEN }}'))[1] as sentence,
        list_position(sentence, '{{ BLANK_TOKEN }}') as place,
        ['<s>'] || sentence[:place - 1] as history,
        case
            -- A blank at the very end does not end its sentence.
            when sentences[-1][-1] = '{{ BLANK_TOKEN }}' then []
            else (sentence[place + 1:] || ['</s>'])[:{{ order - 1 }}]
        end as rest
    from _lm_split
),

_lm_sequences as (
    select
        vocabulary.word_id as text_id,
        blank.member_id,
        vocabulary.word_id as sentence_id,
        least(blank.place, {{ order - 1 }}) as first_asked,
        blank.history[blank.place - first_asked + 1:] || [vocabulary.word] || blank.rest as words
    from _lm_blank as blank
    cross join {{ storage }}.vocabulary as vocabulary
    where vocabulary.word_id > {{ UNK }} and _lmdb.is_wordlike(vocabulary.word)
),

_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences')),

_lm_scores as (
    select
        text_id as word_id,
        sum(_lmdb.fixed_point(log10_prob)) as score
    from {{ storage }}.factors('_lm_tokens')
    group by text_id
    having isfinite(score)
),

_lm_weights as (
    select
        *,
        pow(10, (score - max(score) over ()) / 1e7) as weight
    from _lm_scores
),

_lm_likeliest as (
    select
        vocabulary.word,
        weights.weight / sum(weights.weight) over () as prob,
        row_number() over (order by weights.score desc, vocabulary.word asc) as rank
    from _lm_weights as weights
    inner join {{ storage }}.vocabulary as vocabulary on weights.word_id = vocabulary.word_id
    qualify rank <= (select _lm_k from _lm_arguments)
),

_lm_placed as (
    select
        likeliest.*,
        blank.history,
        blank.earlier
    from _lm_likeliest as likeliest
    cross join _lm_blank as blank
)

select
    cased as word,
    prob
from {{ storage }}.truecased('_lm_placed')
order by rank asc;
