-- In:  the start of a text, as someone has typed it so far.
-- Out: a row for each of the _k likeliest words that fit its end, truecased as they would be there.
--      `prob` is among the words that fit. query/completion.py takes the same steps.
create or replace macro {{ storage }}.complete(_text, _k, _label) as table
with _lm_arguments as (
    select
        cast(_text as varchar) as _lm_text,
        cast(_label as varchar) as _lm_label,
        cast(_k as bigint) as _lm_k
    where {{ has_words }} or error('complete needs a model of words. Use next_words.')
),

-- With one more letter, the last token is the word being typed, and shows its sentence.
_lm_typed as materialized (
    select
        _lm_text,
        {{ storage }}.member_id(_lm_label) as member_id,
        {{ tokenizer }}.marked_sentences(regexp_replace(_lm_text, '([.!?])$', '\1 ') || 'X')
            as typed
    from _lm_arguments
    where _lm_text is not null
),

_lm_contexts as materialized (
    select
        1 as text_id,
        member_id,
        '</s>' as asked_word,
        [[], typed[-1][:-2]] as sentences,
        typed[-1][-1][:-2] as prefix,
        right(_lm_text, length(prefix)) as letters,
        left(_lm_text, length(_lm_text) - length(prefix)) as earlier
    from _lm_typed
),

_lm_sequences as (select * from {{ storage }}.questions('_lm_contexts')),
_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences')),

_lm_fitting as materialized (
    select
        word,
        prob / sum(prob) over () as prob,
        row_number() over (order by log10_prob desc, word asc) as rank
    from {{ storage }}.distribution(
        '_lm_tokens', cast(2147483647 as bigint), (select prefix from _lm_contexts)
    )
    where word_id > {{ UNK }} and _lmdb.is_wordlike(word)
    qualify rank <= (select _lm_k from _lm_arguments)
),

_lm_placed as (
    select
        fitting.*,
        contexts.letters,
        contexts.history,
        contexts.earlier
    from _lm_fitting as fitting
    cross join _lmdb.histories('_lm_contexts') as contexts
),

_lm_as_typed as (
    select
        * exclude (cased),
        case
            when {{ keep_case }} then cased
            when letters = upper(letters) and letters[2:] <> lower(letters[2:])
                then case when letters[1] = 'İ' then 'İ' || upper(cased[2:]) else upper(cased) end
            when letters[1] = 'İ' then 'İ' || cased[2:]
            when letters[1] <> lower(letters[1]) then _lmdb.capitalised(cased)
            else cased
        end as typed
    from {{ storage }}.truecased('_lm_placed')
)

select
    case when contains(letters, '’') then replace(typed, '''', '’') else typed end as word,
    prob
from _lm_as_typed
order by rank asc;
