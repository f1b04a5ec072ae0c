-- What the jobs on a corpus share. Each takes, by name, the relations that corpus/select_text.sql
-- describes.

-- Before a phrase is split, \* gets out of the way of the * that stands for any word.
create or replace macro _lmdb.escaped(phrase) as
replace(cast(phrase as varchar), '\*', '{{ LITERAL_STAR }}');

create or replace macro _lmdb.is_wordlike(word) as regexp_matches(word, '[{{ WORDLIKE }}]');

-- O ln(O / E) for one cell of a table, from its margins.
create or replace macro _lmdb.deviation(cell, in_row, in_column, total) as
case when cell = 0 then 0 else cell * ln(cast(cell as double) / in_row * total / in_column) end;

-- Dunning's (1993) G² = 2 Σ O ln(O / E) of a two-by-two table, from one cell and its margins.
create or replace macro _lmdb.log_likelihood(cell, in_row, in_column, total) as greatest(0, 2 * (
    _lmdb.deviation(cell, in_row, in_column, total)
    + _lmdb.deviation(in_row - cell, in_row, total - in_column, total)
    + _lmdb.deviation(in_column - cell, total - in_row, in_column, total)
    + _lmdb.deviation(total - in_row - in_column + cell, total - in_row, total - in_column, total)
));

-- Out: a row per sentence, with a `code` of its words. Copies have the same, in any store.
create or replace macro _lmdb.sentence_codes(_tokens, _words) as table
select
    tokens.document_id,
    tokens.sentence_id,
    count(*) as tokens,
    sum(words.code * (tokens.position + 1)) as code
from query_table(_tokens) as tokens
inner join (
    select
        word_id,
        cast(md5_number(word) % 1000000007 as bigint) as code
    from query_table(_words)
) as words on tokens.word_id = words.word_id
group by tokens.document_id, tokens.sentence_id;
