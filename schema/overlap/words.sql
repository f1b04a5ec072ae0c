-- The words by which texts are compared: without case, punctuation or markup. Python's
-- corpus/loose_words.py uses the same patterns. Markup may have been split into tokens already.
{% set tag %}< ?/? ?[a-z][a-z0-9]*(?: [^<>=]*=[^<>]*)? ?/? ?>{% endset %}
{% set address %}[^()/#]*[/#][^()]*(?:\([^()]*\)[^()]*)?{% endset %}
{% set link_target %}\] ?(?:\((?:{{ address }}| ?[^() ]+ ?)\)|\[ ?\d+ ?\]){% endset %}
{% set comment %}< ?! ?- ?-[^<>]*>{% endset %}
{% set entity %}& ?(?:[a-z]{2,8}|# ?x?[0-9a-f]+) ?;{% endset %}
{% set markup = [tag, comment, link_target, entity] | join('|') %}
{% set by_character %}\p{Han}\p{Hiragana}\p{Katakana}{% endset %}
{% set letter %}[^\p{P}\p{S}\p{Z}\p{C}{{ by_character }}]{% endset %}
-- These part no words: don't is dont, and 1,000 is 1000.
{% set inner %}[''’\x{AD}]|,(\d{3})\b{% endset %}
{% set word %}[{{ by_character }}]|{{ letter }}+{% endset %}

create or replace macro _lmdb.loose_words(raw_text) as regexp_extract_all(
    regexp_replace(
        regexp_replace(
            replace(replace(lower(_lmdb.composed(raw_text)), 'ς', 'σ'), 'ß', 'ss'),
            '{{ markup }}', ' ', 'g'
        ),
        '{{ inner }}', '\1', 'g'
    ),
    '{{ word }}'
);

-- A sentence's tokens as text again. Characters have nothing between them.
create or replace macro _lmdb.rejoined(tokens, are_characters) as case
    when are_characters then replace(list_aggregate(tokens, 'string_agg', ''), '▁', ' ')
    else list_aggregate(tokens, 'string_agg', ' ')
end;
