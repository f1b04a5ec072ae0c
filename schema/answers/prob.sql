-- In:  _pairs, the name of a relation (text_id, member_id, asked_word, context_text).
-- Out: a row per pair without a NULL, with P(word | context).
create or replace macro {{ storage }}.probs(_pairs) as table
with _lm_contexts as (
    select
        text_id,
        member_id,
        {{ tokenizer }}.marked_sentences(context_text) as sentences,
        {{ tokenizer }}.spelling(asked_word) as asked_word
    from query_table(_pairs) as pairs
    where context_text is not null and pairs.asked_word is not null
),

_lm_sequences as (select * from {{ storage }}.questions('_lm_contexts')),
_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences'))

select * from {{ storage }}.factors('_lm_tokens');

-- As in every macro that an analyst reaches, the first step only names the arguments. Further in,
-- an argument that is a column of the caller could be taken for a column of ours.
create or replace macro {{ storage }}.prob(_word, _context, _label) as (
    with _lm_arguments as (
        select
            cast(_word as varchar) as _lm_word,
            cast(_context as varchar) as _lm_context,
            cast(_label as varchar) as _lm_label
        -- A window function as an argument would see one row at a time. Here it is an error.
        where true or _word is null or _context is null or _label is null
    ),

    _lm_pairs as (
        select
            0 as text_id,
            {{ storage }}.member_id(_lm_label) as member_id,
            _lm_word as asked_word,
            _lm_context as context_text
        from _lm_arguments
    )

    select prob from {{ storage }}.probs('_lm_pairs')
);
