-- The tables of one model. They read no corpus table, so the model outlives its text.
create schema if not exists {{ storage }};

-- Sorted by word and not compressed, so that a look-up reads little and decodes nothing.
create table {{ storage }}.vocabulary (
    word varchar using compression uncompressed,
    word_id integer,
    log10_prob {{ log_type }},
    prob_rank integer
);

-- All orders in back-off form, as a trie. The rows are sorted by context_id and word_id, and `id`
-- is a row's place. A context is the n-gram without its last word; that of a unigram is 0, so a
-- unigram's id is its word's. A row without a probability only leads to longer n-grams.
-- A group has a row of order 0 for each member, whose id is the member's, and is the context of
-- its unigrams. Among those, the word PAD stands for all words that the member never saw.
-- `id` and `n` compress to nothing, and keep the trie whole under any copy that reorders rows.
-- A model that was not counted has no raw counts but 0, nor had format 0001 at the highest order.
-- Logarithms are fixed-point: as precise as a FLOAT, smaller, and their sums do not depend on the
-- order of the terms.
create table {{ storage }}.ngrams (
    id {{ id_type }} using compression bitpacking,
    n utinyint using compression rle,
    context_id {{ id_type }} using compression bitpacking,
    word_id integer using compression bitpacking,
    log10_prob {{ log_type }} using compression bitpacking,
    log10_backoff {{ log_type }} using compression rle,
    raw_count {{ count_type }} using compression bitpacking
);

-- Two rows per member and order, as build/estimation/discounts.sql gives them.
create table if not exists {{ storage }}.discounts (
    member_id integer default {{ ROOT }},
    n integer,
    for_fragments boolean,
    is_fallback boolean,
    d1 double,
    d2 double,
    d3 double,
    d4 double,
    d5 double,
    uniform_prob double
);

-- How a model of prose writes a word: after a spelling, before a token, or where both are NULL,
-- anywhere else. A row without a word says that sentences begin without a capital.
create table if not exists {{ storage }}.spellings (
    word varchar,
    before varchar,
    after varchar,
    spelling varchar
);

-- The pairs of tokens that its corpus spaced against the usual rule. NULL is any ordinary word.
-- A `first` of two tokens with a space between them is that very pair, always written one way.
-- build/writing/prefixes.sql describes the rows with sentence markers.
create table if not exists {{ storage }}.spacings (
    first varchar,
    second varchar,
    is_spaced boolean
);
