-- In:  folds, and the variable `fold`. Out: its tokens as asked_tokens; the rest are selected.
create or replace temporary view selected_tokens as
select tokens.*
from _lmdb.tokens as tokens
inner join folds on tokens.sentence_id = folds.sentence_id
where folds.fold <> getvariable('fold');

create or replace temporary view asked_tokens as
select
    tokens.sentence_id,
    tokens.position,
    tokens.weight,
    words.word
from _lmdb.weighted('_lmdb.tokens') as tokens
inner join folds on tokens.sentence_id = folds.sentence_id
inner join selected_words as words on tokens.word_id = words.word_id
where folds.fold = getvariable('fold');
