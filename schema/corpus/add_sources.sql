-- In: _lm_sources, the files and objects of an import.
insert into _lmdb.sources by name
select
    * exclude (has_documents),
    $corpus_id as corpus_id,
    make_timestamp(epoch_us(now())) as imported_at
from _lm_sources
