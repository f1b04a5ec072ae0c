-- In:  the draft `ngrams`, whose orders below n are final; and shorter, as suffixes.sql asks.
-- Out: its rows of order n, with P(w | h) and P(w | h without its oldest word).
select
    draft.*,
    pow(10, draft.log10_prob) as prob,
    shorter.prob as shorter_prob
from temp.main.ngrams as draft
inner join shorter on draft.id = shorter.id
-- Some toolkits list <s> after a context, though it is never predicted.
where draft.word_id <> {{ BOS }}
