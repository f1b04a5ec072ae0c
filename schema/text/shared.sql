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

-- A prefix that ends in σ was folded as if that ended a word.
create or replace macro _lmdb.begins_with(whole_word, folded_prefix) as starts_with(
    whole_word, folded_prefix
) or starts_with(whole_word, regexp_replace(folded_prefix, 'ς$', 'σ'));

-- A phrase, from its sentences: each word, or NULL for *, and whether a sentence may end before it.
create or replace macro _lmdb.pattern(phrase_sentences) as list_transform(
    [flatten(list_transform(
        phrase_sentences,
        lambda one_sentence: list_transform(
            one_sentence, lambda one_word, place: { 'word': one_word, 'is_first': place = 1 }
        )
    ))],
    lambda phrase_words: case
        when len(phrase_words) = 0 then error('The phrase is empty. Give at least one word.')
        when len(list_filter(phrase_words, lambda one: one.word <> '*')) = 0
            then error('A phrase needs at least one word besides *. A star itself is \*.')
        else list_transform(
            phrase_words,
            lambda one, place: {
                'word': replace(nullif(one.word, '*'), '{{ LITERAL_STAR }}', '*'),
                'may_open_sentence': one.is_first
                or phrase_words[place - 1].word = '<s>'
                or regexp_matches(phrase_words[place - 1].word, '[^*,;:(\p{Pd}\P{P}]$')
            }
        )
    end
)[1];
