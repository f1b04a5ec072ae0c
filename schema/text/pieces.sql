-- Sub-word tokens. SQL cannot split text into them, so it arrives split and packed in a string:
-- chr(31) between pieces and chr(30) between sentences.

{% for name in ['sentences', 'marked_sentences'] %}
    create or replace macro {{ tokenizer }}.{{ name }}(packed) as list_transform(
        list_filter(string_split(packed, chr(30)), lambda sentence: sentence <> ''),
        lambda sentence: string_split(sentence, chr(31))
    );
{% endfor %}

create or replace macro {{ tokenizer }}.normalised(piece) as piece;

create or replace macro {{ tokenizer }}.packed(pieces) as case
    when pieces is null then null
    when ends_with(typeof(pieces), '[]') then array_to_string(cast(pieces as varchar[]), chr(31))
    when cast(pieces as varchar) = '' then ''
    else error(
        'This model has a sub-word tokenizer, which SQL cannot run. Give a list of pieces '
        || 'instead of plain text, or ask through Python or the command line.'
    )
end;
