-- The words by which texts are compared: without case, punctuation or markup. Python's
-- text/loose_words.py uses the same patterns. Markup may have been split into tokens already.
{% set tag %}< ?/? ?[a-z][a-z0-9]*(?: [^<>=]*=[^<>]*)? ?/? ?>{% endset %}
{% set address %}[^()/#]*[/#][^()]*(?:\([^()]*\)[^()]*)?{% endset %}
{% set link_target %}\] ?(?:\((?:{{ address }}| ?[^() ]+ ?)\)|\[ ?\d+ ?\]){% endset %}
{% set comment %}< ?! ?- ?-[^<>]*>{% endset %}
{% set entity %}& ?(?:[a-z]{2,8}|# ?x?[0-9a-f]+) ?;{% endset %}
{% set markup = [tag, comment, link_target, entity] | join('|') %}
{% set letter %}[^\p{P}\p{S}\p{Z}\p{C}{{ scripts.CJK_LETTERS }}{{ scripts.SOUTHEAST_ASIAN }}]{% endset %}
-- Thai, Lao, Khmer and Burmese go by clusters, since 13 single letters are only about three words.
-- A cluster is a letter with its vowels and marks, the letters stacked under it, and in Burmese a
-- final consonant. Tibetan needs none of this: punctuation parts its syllables.
{% set vowel_before %}[\x{E40}-\x{E44}\x{EC0}-\x{EC4}]{% endset %}
{% set vowel_after %}[\p{M}\x{E30}\x{E32}\x{E33}\x{E45}\x{EB0}\x{EB2}\x{EB3}]{% endset %}
{% set stacked %}[\x{1039}\x{17D2}][{{ scripts.SOUTHEAST_ASIAN }}]{% endset %}
{% set final %}[\x{1000}-\x{1021}]\x{1037}?\x{103A}{% endset %}
{% set rest %}(?:{{ stacked }}|{{ final }}|{{ vowel_after }})*{% endset %}
{% set cluster %}{{ vowel_before }}?[{{ scripts.SOUTHEAST_ASIAN }}]{{ rest }}{% endset %}
{% set cluster_start %}^[{{ scripts.SOUTHEAST_ASIAN }}]{% endset %}
-- These part no words: don't is dont, and 1,000 is 1000.
{% set inner %}[''’\x{AD}]|,(\d{3})\b{% endset %}
{% set word %}[{{ scripts.CJK_LETTERS }}]|{{ cluster }}|{{ letter }}+{% endset %}

-- The code point of an entity's name or number, in lower case. NULL if HTML has no such name.
{% set names = entities.entity_codes() | join(' ') %}
create or replace macro _lmdb.entity_code(entity_name) as try_cast(
    case
        when starts_with(entity_name, '#') then '0' || entity_name[2:]
        else string_split('{{ entities.entity_codes().values() | join(" ") }}', ' ')[
            list_position(string_split('{{ names }}', ' '), entity_name)
        ]
    end as integer
);

create or replace macro _lmdb.entity_character(code) as case
    when code between 128 and 159 then substring('{{ entities.WINDOWS_1252 }}', code - 127, 1)
    when code between 32 and 55295 or code between 57344 and 1114111 then chr(code)
    else ' '
end;

-- A text with its entities decoded. The list of one keeps the code from being computed again.
create or replace macro _lmdb.unescaped(raw_text) as list_aggregate(
    list_transform(
        regexp_extract_all(raw_text, '(?i){{ entities.ENTITY }}|&|[^&]+|^$'),
        lambda _lm_piece: case
            when _lm_piece not like '&%;' then _lm_piece
            else list_transform(
                [_lmdb.entity_code(regexp_extract(lower(_lm_piece), '{{ entities.ENTITY }}', 1))],
                lambda _lm_code: _lmdb.entity_character(_lm_code)
            )[1]
        end
    ),
    'string_agg', ''
);

create or replace macro _lmdb.loose_words(raw_text) as regexp_extract_all(
    regexp_replace(
        regexp_replace(
            replace(
                replace(lower(_lmdb.composed(_lmdb.unescaped(raw_text))), 'ς', 'σ'), 'ß', 'ss'
            ),
            '{{ markup }}', ' ', 'g'
        ),
        '{{ inner }}', '\1', 'g'
    ),
    '{{ word }}'
);

-- How much text a word is, in halves of a word. A word of those scripts has about two clusters.
create or replace macro _lmdb.halves(loose_word) as case
    when regexp_matches(loose_word, '{{ cluster_start }}') then 1
    else 2
end;

-- A sentence's tokens as text again. Characters have nothing between them.
create or replace macro _lmdb.rejoined(tokens, are_characters) as case
    when are_characters then replace(list_aggregate(tokens, 'string_agg', ''), '▁', ' ')
    else list_aggregate(tokens, 'string_agg', ' ')
end;

-- A tokenizer may split an entity, and only the spacing tells caf&eacute; in from cr&egrave;me.
-- In `marked`, U+001F stands between tokens that are not known to have had a space between them.
{% set split_entity %}(?i)\x1f?&\x1f(?:amp\x1f;\x1f)*(?:(#)\x1f)?([a-z0-9]+)\x1f;\x1f?{% endset %}
create or replace macro _lmdb.with_whole_entities(marked) as replace(
    regexp_replace(marked, '{{ split_entity }}', '&\1\2;', 'g'), chr(31), ' '
);
