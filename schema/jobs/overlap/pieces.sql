-- In:  the selected text. Out: a row for each of $size sentences from the $first, with its pieces,
--      and with the columns of a token that is a word of its own.
select
    tokens.document_id,
    tokens.sentence_id,
    tokens.sentence_id as token_id,
    tokens.sentence_id + {{ UNK }} as word_id,
    cast(null as integer) as corpus_id,
    cast(null as integer) as form_id,
    list(words.word order by tokens.position asc) as pieces
from selected_tokens as tokens
inner join selected_words as words on tokens.word_id = words.word_id
where
    tokens.sentence_id >= $first and tokens.sentence_id < $first + $size
    and words.word_id > {{ EOS }}
group by tokens.document_id, tokens.sentence_id
