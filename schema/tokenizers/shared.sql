-- What the tokenizers have in common.

create or replace macro _lmdb.lines(raw_text) as string_split(
    replace(raw_text, chr(13), chr(10)), chr(10)
);

-- nfc_normalize would cut the text at a NUL.
create or replace macro _lmdb.composed(raw_text) as nfc_normalize(replace(raw_text, chr(0), ' '));
