-- Stores the tokens in the order of their ids again, which db/ngram_places.sql relies on.
create temporary table _lm_unsorted as select * exclude (position) from _lmdb.tokens;

delete from _lmdb.tokens;

insert into _lmdb.tokens by name
select * from _lm_unsorted
order by token_id asc;

drop table _lm_unsorted;
