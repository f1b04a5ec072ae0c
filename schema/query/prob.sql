-- In:  _pairs, the name of a relation (text_id, member_id, asked_word, context_text).
-- Out: a row per pair without a NULL, with P(word | context).
create or replace macro {{ storage }}.probs(_pairs) as table
with _lm_contexts as (
    select
        text_id,
        member_id,
        {{ tokenizer }}.marked_sentences(context_text) as sentences,
        {{ tokenizer }}.normalised(asked_word) as asked_word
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

    -- One call splits both, because each call compiles the tokenizer's patterns again.
    _lm_split as (
        select
            *,
            list_transform(
                [_lm_context, _lm_word], lambda _lm_text: {{ tokenizer }}.marked_sentences(_lm_text)
            ) as _lm_both
        from _lm_arguments
        where _lm_context is not null and _lm_word is not null
    ),

    _lm_contexts as (
        select
            -- The id comes back with the answer, so it carries a word that is not one token.
            case
                when len(flatten(_lm_both[2])) <> 1 then _lm_word
                {% if not (has_words or has_characters) %}
                    when contains(_lm_word, ' ') then _lm_word
                {% endif %}
            end as text_id,
            {{ storage }}.member_id(_lm_label) as member_id,
            _lm_both[1] as sentences,
            {{ tokenizer }}.normalised(_lm_word) as asked_word
        from _lm_split
    ),

    _lm_sequences as (select * from {{ storage }}.questions('_lm_contexts')),
    _lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences'))

    -- Two words, or none, would otherwise pass as one unknown word.
    select
        case
            when text_id is null or not is_oov then prob
            else error(
                '''' || text_id || ''' is not one word to this model. Give one word, '
                || 'with any before it in the context, or use score.'
            )
        end as prob
    from {{ storage }}.factors('_lm_tokens')
);
