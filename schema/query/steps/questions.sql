-- In:  _contexts, the name of a relation (text_id, member_id, sentences, asked_word).
-- Out: a sequence per row: the last words of the context that the model can use, then that word,
--      which is at the position `first_asked`, from 0.
create or replace macro {{ storage }}.questions(_contexts) as table
select
    text_id,
    member_id,
    text_id as sentence_id,
    least(len(history), {{ order - 1 }}) as first_asked,
    history[len(history) - first_asked + 1:] || [asked_word] as words
from _lmdb.histories(_contexts);
