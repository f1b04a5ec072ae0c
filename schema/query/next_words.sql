-- In:  a context. Out: a row for each of the _k likeliest words after it. Ties go by the word.
create or replace macro {{ storage }}.next_words(_context, _k, _prefix, _label) as table
with _lm_arguments as (
    select
        {% if is_prose %}
            -- A blank at the end is where the words go.
            regexp_replace(cast(_context as varchar), '(^|\W)(?:{{ BLANK }})\s*$', '\1')
                as _lm_context,
        {% else %}
            cast(_context as varchar) as _lm_context,
        {% endif %}
        cast(_k as bigint) as _lm_k,
        cast(_label as varchar) as _lm_label,
        {{ tokenizer }}.normalised(cast(_prefix as varchar)) as _lm_prefix
),

_lm_contexts as (
    select
        1 as text_id,
        {{ storage }}.member_id(_lm_label) as member_id,
        {{ tokenizer }}.marked_sentences(_lm_context) as sentences,
        '</s>' as asked_word
    from _lm_arguments
    where _lm_context is not null
),

_lm_sequences as (select * from {{ storage }}.questions('_lm_contexts')),
_lm_tokens as (select * from {{ storage }}.tokens('_lm_sequences'))

select
    word,
    prob,
    log10_prob,
    matched_order,
    row_number() over (order by log10_prob desc, word asc) as rank
from {{ storage }}.distribution(
    '_lm_tokens', (select _lm_k from _lm_arguments), (select _lm_prefix from _lm_arguments)
)
where word_id <> {{ UNK }}
qualify rank <= (select _lm_k from _lm_arguments)
order by rank asc;
