-- The tables of one model. They read no corpus table, so the model outlives its text.
create schema if not exists {{ storage }};

-- Sorted by word and not compressed, so that a look-up reads little and decodes nothing.
create table {{ storage }}.vocabulary (
    word varchar using compression uncompressed,
    word_id integer,
    log10_prob {{ log_type }},
    prob_rank integer
);

-- All orders, in back-off form. Logarithms are fixed-point: as precise as a FLOAT, smaller,
-- and their sums do not depend on the order of the terms.
create table {{ storage }}.ngrams (
    n utinyint using compression rle,
    word_id integer,
    {% for column in context_key(order) %}
        {{ column }} integer default {{ PAD }},
    {% endfor %}
    log10_prob {{ log_type }},
    log10_backoff {{ log_type }} using compression rle,
    raw_count {{ count_type }} default 0
);

create table if not exists {{ storage }}.discounts (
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
