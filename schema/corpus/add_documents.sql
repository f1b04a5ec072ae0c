-- In:  the tables of sources/match_rows.sql, and $first, the first of the new tokens.
-- Stores a row per new document.
insert into _lmdb.documents by name
with sizes as (
    select
        document_id,
        count(*) filter (where position = 0) as sentences,
        count(*) - 2 * sentences as words,
        sum(hash(word_id * 4294967296 + position)) as words_hash
    from _lmdb.tokens
    where token_id >= $first
    group by document_id
)

select
    getvariable('corpus_id') as corpus_id,
    staged.* exclude (place, row_digest),
    document_id,
    coalesce(columns('^(sentences|words)$'), 0),
    words_hash,
    make_timestamp(epoch_us(now())) as imported_at
from _lm_matched
inner join _lm_staged as staged using (place)
left join sizes using (document_id)
where is_added
order by document_id
