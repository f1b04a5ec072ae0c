-- The words-1 tokenizer: `words` as format 0001 had it, which must never change.
-- One pass finds the sentences and a second their words.
-- Both use the pattern `word`, so a dot that belongs to a word never ends a sentence.
-- The patterns are RE2: the first alternative that fits wins, and there is no look-around.
-- Each Unicode class costs about a millisecond a statement to compile, so they are used sparingly.

{% set space %}\p{Z}\p{Cc}\x{200B}{% endset %}
{% set line_break %}\n\r\x{85}\x{2028}\x{2029}{% endset %}
{% set stop %}.!?…‼⁇⁈⁉‽。．！？｡؟۔।॥։።፧။។{% endset %}
{% set closer %}"''’”›)\]}）］」』】》〉{% endset %}
{% set invisible %}\x{AD}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}\x{2066}-\x{2069}\x{FEFF}{% endset %}

-- Letters, marks and digits of every script but those that go by character.
{% set letter %}[^\p{P}\p{S}{{ space }}\p{Han}\p{Hiragana}\p{Katakana}ー]{% endset %}
{% set alphabetic %}[a-zA-Z0-9\x{C0}-\x{1FFF}]{% endset %}

{% set titles = 'mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|hon|st|mt|capt|col|gen|lt|sgt|gov|sen' %}
{% set abbreviation %}(?i:{{ titles }}|jr|sr|vs|etc|viz|cf|vol|inc|ltd|ph\.d)\.{% endset %}
-- U.S., e.g., т.е.
{% set dotted %}(?:[a-zA-ZÀ-ÖØ-öø-ɏΆ-ӿ]\.){2,}(?:[A-Z]\b)?{% endset %}
-- A capital and a dot; "I." is far more often the end of a sentence.
{% set initial %}[A-HJ-ZÀ-ÖØ-ÞČŁŚŠŽΑ-ΩЀ-Я]\.{% endset %}
-- 1,000.50 and .5
{% set number %}\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\B\.\d+{% endset %}
-- don't, 3.14 and example.com, but not "end.Next"
{% set plain %}(?:{{ letter }}+(?:[''’]{{ alphabetic }}|\.(?:[a-z\p{Nd}]|[A-Z]{2}))*)+{% endset %}
{% set word = [abbreviation, dotted, initial, number, plain] | join('|') %}

-- Any other character, with what modifies it: a flag, an emoji sequence, a variant of a kanji.
{% set modifier %}[\x{20E3}\x{FE00}-\x{FE0F}\x{1F3FB}-\x{1F3FF}\x{E0020}-\x{E01EF}]{% endset %}
{% set joined_emoji %}\x{200D}[\x{2190}-\x{2BFF}\x{1F000}-\x{1FAFF}]{% endset %}
{% set sign %}[\x{1F1E6}-\x{1F1FF}]{2}|[^{{ space }}](?:{{ modifier }}|{{ joined_emoji }})*{% endset %}

-- Stops and their closing quotes. French sets » off by a space, and German closes with “ or «.
{% set closing %}[{{ closer }}]|[ \x{A0}\x{202F}]?»\B|[“‘«](?:[ \t]|$){% endset %}
-- Between spaces a quote opens nothing, so tokens that we print split again as they did before.
{% set spaced %}(?: [{{ stop }}{{ closer }}])+(?: |(?m:$)){% endset %}
{% set ending %}[{{ stop }}](?:[{{ stop }}]|{{ closing }}|{{ spaced }})*{% endset %}
{% set sentence %}(?:{{ word }}|[^{{ stop }}{{ line_break }}])+(?:{{ ending }})?|{{ ending }}{% endset %}

create or replace macro {{ tokenizer }}.visible(raw_text) as _lmdb.composed(
    regexp_replace(raw_text, '[{{ invisible }}]', '', 'g')
);

create or replace macro {{ tokenizer }}.straight_quotes(raw_text) as regexp_replace(
    regexp_replace(raw_text, '[‘’‚‛]', '''', 'g'), '[“”„‟]', '"', 'g'
);

create or replace macro {{ tokenizer }}.folded(raw_word) as
case when {{ keep_case }} then raw_word else lower(raw_word) end;

{% for name, markers in [('sentences', ''), ('marked_sentences', '</?s>|<unk>|')] %}
    create or replace macro {{ tokenizer }}.{{ name }}(raw_text) as list_filter(
        list_transform(
            regexp_extract_all({{ tokenizer }}.visible(raw_text), '{{ sentence }}'),
            lambda one_sentence: list_transform(
                regexp_extract_all(
                    {{ tokenizer }}.straight_quotes(one_sentence),
                    '{{ markers }}{{ word }}|{{ sign }}'
                ),
                lambda one_word: {{ tokenizer }}.folded(one_word)
            )
        ),
        lambda sentence: len(sentence) > 0
    );
{% endfor %}

create or replace macro {{ tokenizer }}.normalised(raw_word) as {{ tokenizer }}.folded(
    {{ tokenizer }}.straight_quotes(trim({{ tokenizer }}.visible(raw_word)))
);

create or replace macro {{ tokenizer }}.written(raw_text) as {{ tokenizer }}.visible(raw_text);
