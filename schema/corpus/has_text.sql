-- In:  selected_origins, and the field that a group goes $by, or else source.
-- Out: whether there is text to train on.
select count(*) > 0 as has_text from selected_origins
where sentences > 0 and (lower($by) = 'source' or _lmdb.label(_lmdb.field(metadata, $by)) <> '')
