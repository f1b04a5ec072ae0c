-- In:  factors and folds.
-- Out: a row per document or sentence of the fold, scored by the model of the other folds.
select
    folds.unit_id,
    folds.document_id,
    folds.is_document,
    sum(_lmdb.steps(factors.log10_prob)) / 1e7 as log10_prob,
    count(*) as tokens,
    count(case when factors.is_oov then 1 end) as oov
from factors
inner join folds on factors.sentence_id = folds.sentence_id
group by all
