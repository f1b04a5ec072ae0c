-- In:  the selected text. Out: how often $phrase occurs in it.
with _lm_phrases as (
    select
        1 as phrase_id,
        {{ tokenizer }}.marked_sentences(_lmdb.escaped($phrase)) as sentences
),

_lm_hits as (select * from _lmdb.occurrences('selected_tokens', 'selected_words', '_lm_phrases'))

select coalesce(sum(weight), 0) as count from _lmdb.weighted('_lm_hits')
