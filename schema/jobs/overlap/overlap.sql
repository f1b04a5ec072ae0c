-- How much of each item stands in the text. Matches run across sentence ends within a document.
-- In:  _tokens, _words and _documents of a corpus, and _items (item, sentences), by name.
-- Out: a row per item, with the share of its n-grams that occur (of itself, if it is shorter),
--      its longest match, and the first document that has one so long. The share leaves out the
--      instructions that items have in common (evidence.sql).
-- DuckDB keeps the memory of each step until the statement ends. So jobs/leaks.py takes the same
-- steps in a statement each.
create or replace macro _lmdb.overlap_{{ seed }}(
    _tokens, _words, _documents, _items, _n, _exact, _are_characters
) as table
with _lm_item_words as materialized (
    select * from _lmdb.item_words(_items, _exact, _are_characters)
),

_lm_item_tokens as materialized (select * from _lmdb.item_tokens('_lm_item_words')),

_lm_evidence as (select * from _lmdb.evidence('_lm_item_words', '_lm_item_tokens', _n)),

_lm_item_seeds as materialized (select * from _lmdb.seeds_{{ seed }}('_lm_item_tokens', {{ PAD }})),

_lm_short_matches as materialized (
    select *
    from _lmdb.short_matches_{{ seed }}(
        _tokens, _words, '_lm_item_tokens', '_lm_item_seeds', _exact, _are_characters
    )
),

_lm_matches as materialized (select * from _lmdb.matches_{{ seed }}('_lm_short_matches'))

select * from _lmdb.coverage(_documents, '_lm_item_words', '_lm_evidence', '_lm_matches', _n);
