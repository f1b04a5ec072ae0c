-- The chars tokenizer: a sentence a line, a word for each NFC character, ▁ for a run of spaces.

create or replace macro {{ tokenizer }}.normalised(raw_word) as regexp_replace(
    _lmdb.composed(raw_word), '[\t\p{Zs}]+', '▁', 'g'
);

create or replace macro {{ tokenizer }}.sentences(raw_text) as list_transform(
    list_filter(
        _lmdb.lines({{ tokenizer }}.normalised(raw_text)),
        lambda one_line: one_line not in ('', '▁')
    ),
    lambda one_line: string_split(one_line, '')
);

-- Spaces that only set <s> or </s> apart are no characters of the text.
create or replace macro {{ tokenizer }}.marked_sentences(raw_text) as list_transform(
    list_filter(
        _lmdb.lines({{ tokenizer }}.normalised(regexp_replace(raw_text, ' *(</?s>) *', '\1', 'g'))),
        lambda one_line: one_line <> ''
    ),
    lambda one_line: regexp_extract_all(one_line, '</?s>|<unk>|.')
);
