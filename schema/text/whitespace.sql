-- The whitespace tokenizer: a sentence a line, a word between spaces or tabs, nothing changed.
-- Every tokenizer defines the same three macros: sentences, marked_sentences and normalised.

create or replace macro {{ tokenizer }}.line_words(line) as list_filter(
    string_split(replace(line, chr(9), ' '), ' '), lambda piece: piece <> ''
);

-- A line may bring its own <s> and </s>; they are not doubled.
create or replace macro {{ tokenizer }}.inner_words(line) as {{ tokenizer }}.line_words(
    regexp_replace(regexp_replace(line, '^[ \t]*<s>([ \t]|$)', ''), '(^|[ \t])</s>[ \t]*$', '')
);

-- Running text as a list of sentences, each a list of words.
create or replace macro {{ tokenizer }}.sentences(raw_text) as list_filter(
    list_transform(
        _lmdb.lines(raw_text),
        lambda one_line: case
            when contains(one_line, 's>')
                then list_transform(
                    {{ tokenizer }}.inner_words(one_line),
                    lambda inner_word: case
                        when inner_word in ('<s>', '</s>') then '<unk>'
                        else inner_word
                    end
                )
            else {{ tokenizer }}.line_words(one_line)
        end
    ),
    lambda sentence: len(sentence) > 0
);

-- The same for a context or a phrase, where <s>, </s> and <unk> stand for the markers.
create or replace macro {{ tokenizer }}.marked_sentences(raw_text) as list_filter(
    list_transform(_lmdb.lines(raw_text), lambda one_line: {{ tokenizer }}.line_words(one_line)),
    lambda sentence: len(sentence) > 0
);

-- One word as the vocabulary would hold it.
create or replace macro {{ tokenizer }}.normalised(raw_word) as trim(raw_word, ' ' || chr(9));

-- How many markers in mid-line `sentences` turns into <unk>.
create or replace macro {{ tokenizer }}.misplaced_markers(raw_text) as list_sum(
    list_transform(
        _lmdb.lines(raw_text),
        lambda one_line: len(list_filter(
            {{ tokenizer }}.inner_words(one_line), lambda inner_word: inner_word in ('<s>', '</s>')
        ))
    )
);
