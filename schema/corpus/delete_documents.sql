-- In:  selected_documents, and the variable corpus_id. Deletes them, and all that only they needed.
delete from _lmdb.tokens
where document_id in (select selected.document_id from selected_documents as selected);

update _lmdb.sources set is_whole = false
where source_id in (
    select documents.source_id
    from _lmdb.documents as documents
    semi join selected_documents as selected on documents.document_id = selected.document_id
);

delete from _lmdb.documents
where document_id in (select selected.document_id from selected_documents as selected);

-- A source stays while it has documents, or is the twin of one that has.
delete from _lmdb.sources as sources
where not exists (
    select 1
    from _lmdb.sources as holders
    semi join _lmdb.documents as documents on holders.source_id = documents.source_id
    where
        holders.corpus_id = sources.corpus_id
        and coalesce(holders.digest, cast(holders.source_id as varchar))
        = coalesce(sources.digest, cast(sources.source_id as varchar))
);

delete from _lmdb.words
where
    corpus_id = getvariable('corpus_id')
    and word_id > {{ UNK }}
    and word_id not in (
        select distinct tokens.word_id from _lmdb.tokens as tokens
        where tokens.corpus_id = getvariable('corpus_id')
    );

delete from _lmdb.forms
where
    corpus_id = getvariable('corpus_id')
    and form_id not in (
        select distinct coalesce(tokens.form_id, 0) from _lmdb.tokens as tokens
        where tokens.corpus_id = getvariable('corpus_id')
    );
