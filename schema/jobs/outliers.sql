-- In:  fold_scores. Out: the $top with the highest adjusted perplexity, and their first $words
--      forms.
with worst as materialized (
    select
        *,
        _lmdb.perplexity(log10_prob, tokens) as perplexity,
        _lmdb.perplexity(adjusted_log10_prob, tokens) as adjusted_perplexity
    from fold_scores
    order by adjusted_perplexity desc, unit_id asc
    limit $top
),

shown as (
    select
        folds.unit_id,
        tokens.*
    from _lmdb.tokens as tokens
    inner join folds on tokens.sentence_id = folds.sentence_id
    inner join worst on folds.unit_id = worst.unit_id
    where tokens.word_id > {{ EOS }}
),

texts as (
    select
        unit_id,
        arg_min(form, token_id, $words) as forms
    from _lmdb.written('shown')
    group by unit_id
)

select
    texts.forms as text,
    worst.perplexity,
    worst.log10_prob,
    worst.tokens,
    worst.oov,
    sources.source,
    sources.source_row,
    worst.document_id,
    case when not worst.is_document then worst.unit_id end as sentence_id,
    worst.adjusted_perplexity
from worst
inner join texts on worst.unit_id = texts.unit_id
inner join selected_origins as sources on worst.document_id = sources.document_id
order by worst.adjusted_perplexity desc, worst.unit_id asc
