-- In:  the catalog. Deletes the sub-word tokenizers that no corpus and no model has any more.
delete from _lmdb.tokenizers
where
    digest not in (select coalesce(tokenizer_digest, '') from _lmdb.corpora)
    and digest not in (select coalesce(tokenizer_digest, '') from _lmdb.models)
