-- In:  selected_documents, and the variable corpus_id. Deletes them, and all that only they needed.
delete from _lmdb.tokens
where document_id in (select selected.document_id from selected_documents as selected);

delete from _lmdb.documents
where document_id in (select selected.document_id from selected_documents as selected);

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
