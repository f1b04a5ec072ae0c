-- In:  _texts, the name of a relation (text_id, member_id, passage, has_bos, has_eos).
-- Out: a row per sentence, with its words and markers. An empty text is one empty sentence.
--      Every word from position `first_asked` on is to be predicted.
create or replace macro {{ tokenizer }}.sequences(_texts) as table
select
    text_id,
    member_id,
    (text_id << 32) + sentence_number as sentence_id,
    case when has_bos or sentence_number > 1 then 1 else 0 end as first_asked,
    case when has_bos or sentence_number > 1 then ['<s>'] else [] end
    || coalesce(words, [])
    || case when has_eos or sentence_number < sentence_count then ['</s>'] else [] end as words
from (
    select
        * exclude (sentences),
        len(sentences) as sentence_count,
        unnest(generate_series(1, greatest(len(sentences), 1))) as sentence_number,
        unnest(sentences) as words
    from (
        select
            * exclude (passage),
            {{ tokenizer }}.sentences(passage) as sentences
        from query_table(_texts)
        where passage is not null
    ) as split
) as sentences;
