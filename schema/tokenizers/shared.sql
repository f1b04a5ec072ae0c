-- What the tokenizers have in common.

create or replace macro _lmdb.lines(raw_text) as string_split(
    replace(raw_text, chr(13), chr(10)), chr(10)
);

-- nfc_normalize would cut the text at a NUL.
create or replace macro _lmdb.composed(raw_text) as nfc_normalize(replace(raw_text, chr(0), ' '));

-- A list would otherwise be scored as it is printed, brackets and all.
create or replace macro _lmdb.plain(raw_text) as case
    when ends_with(typeof(raw_text), ']')
        then error('This model takes text, not a list. Join the words with array_to_string.')
    else cast(raw_text as varchar)
end;
