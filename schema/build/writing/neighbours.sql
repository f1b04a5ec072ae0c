-- In:  the selected text, and model_words.
-- Out: a row per form and form before it, and per form and word after it, with their count.
--      `is_first` says that only punctuation comes earlier in the sentence.
create or replace temporary table neighbours as
with words as materialized (
    select
        word_id,
        word,
        word_id > {{ UNK }} and _lmdb.is_wordlike(word) as is_word
    from selected_words
),

pairs as (
    select
        word_id,
        form_id,
        is_first,
        before_id,
        before_form_id,
        after_id,
        {{ count }} as count
    from (
        select
            tokens.word_id,
            tokens.form_id,
            {% if is_weighted %}tokens.weight,{% endif %}
            lag(tokens.word_id) over sentence as before_id,
            lag(tokens.form_id) over sentence as before_form_id,
            lead(tokens.word_id) over sentence as after_id,
            tokens.position <= min(case when words.is_word then tokens.position end)
                over (partition by tokens.sentence_id) as is_first
        from {{ tokens }} as tokens
        inner join words on tokens.word_id = words.word_id
        window sentence as (partition by tokens.sentence_id order by tokens.position)
    ) as placed
    where form_id is not null
    group by grouping sets (
        (word_id, form_id, is_first, before_id, before_form_id),
        (word_id, form_id, is_first, after_id)
    )
),

forms as (
    select
        form_id,
        regexp_replace(form, '^[\p{Z}\p{Cc}\x{200B}]+', '') as spelling,
        spelling <> form as is_spaced
    from _lmdb.forms
    where corpus_id = getvariable('corpus_id')
)

select
    own.word,
    forms.spelling,
    forms.is_spaced,
    coalesce(pairs.is_first, true) as is_first,
    case when pairs.before_id is not null then other.word end as before,
    earlier.spelling as before_spelling,
    case when pairs.after_id is not null then other.word end as after,
    pairs.count
from pairs
inner join forms on pairs.form_id = forms.form_id
left join forms as earlier on pairs.before_form_id = earlier.form_id
inner join words as own on pairs.word_id = own.word_id
inner join words as other on coalesce(pairs.before_id, pairs.after_id) = other.word_id
semi join model_words as known on own.word = known.word
semi join model_words as also_known on other.word = also_known.word;
