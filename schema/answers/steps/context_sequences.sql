-- In:  _lm_contexts (text_id, context_text, asked_word).
-- Out: a row per context: the last words of it that the model can use, then the word asked about.
--      After a sentence end, <s> or </s> inside it, a context starts again at <s>.
with _lm_split as (
    select
        text_id,
        asked_word,
        {{ sentences if sentences is defined else tokenizer ~ '.marked_sentences(context_text)' }}
            as sentences
    from _lm_contexts
    where context_text is not null and asked_word is not null
),

_lm_last_sentence as (
    select
        text_id,
        asked_word,
        case when len(sentences) > 1 then ['<s>'] else [] end
        || coalesce(sentences[-1], []) as words,
        list_max(list_transform(
            words, lambda token, place: case when token in ('<s>', '</s>') then place end
        )) as restart,
        case when restart is null then words else ['<s>'] || words[restart + 1:] end as history
    from _lm_split
)

select
    text_id,
    text_id as sentence_id,
    least(len(history), {{ order - 1 }}) as first_asked,
    history[len(history) - first_asked + 1:] || [asked_word] as words
from _lm_last_sentence
