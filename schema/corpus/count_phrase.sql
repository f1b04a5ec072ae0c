-- How often a phrase occurs: the places where each of its words stands at its offset.
with phrase as (
    select
        len(words) as length,
        generate_subscripts(words, 1) as place,
        unnest(words) as word
    from (select flatten({{ tokenizer }}.marked_sentences($phrase)) as words) as split
),

phrase_ids as (
    select
        phrase.length,
        phrase.place,
        words.word_id
    from phrase
    inner join selected_words as words on phrase.word = words.word
),

occurrences as (
    select tokens.sentence_id
    from selected_tokens as tokens
    inner join phrase_ids on tokens.word_id = phrase_ids.word_id
    group by tokens.sentence_id, tokens.position - phrase_ids.place, phrase_ids.length
    having count(*) = phrase_ids.length
)

select
    count(*) as count,
    (select count(*) from phrase) as length
from occurrences
