-- Out: how many tokens are not stored straight after the token before them in their sentence.
select count(*) as misplaced
from (
    select position > 0 and lag(token_id, 1, -1) over () <> token_id - 1 as is_misplaced
    from _lmdb.tokens
) as tokens
where is_misplaced
