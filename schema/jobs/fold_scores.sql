-- In:  factors and folds.
-- Out: a row per document or sentence of the fold, scored by the model of the other folds.
--      In the adjusted score, an unknown word is no likelier than the rarest known one, or RARE.
select
    folds.unit_id,
    folds.document_id,
    folds.is_document,
    sum(_lmdb.fixed_point(factors.log10_prob)) / 1e7 as log10_prob,
    count(*) as tokens,
    count(case when factors.is_oov then 1 end) as oov,
    sum(_lmdb.fixed_point(factors.log10_prob)) / 1e7 + oov * (
        select
            least(min(log10_prob), {{ RARE }})
            - max(case when word_id = {{ UNK }} then log10_prob end)
        from {{ storage }}.ngrams
        where n = 1 and word_id <> {{ BOS }}
    ) as adjusted_log10_prob
from factors
inner join folds on factors.sentence_id = folds.sentence_id
group by folds.unit_id, folds.document_id, folds.is_document
