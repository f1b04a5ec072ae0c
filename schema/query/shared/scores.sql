-- The arithmetic of scores, as macros that all models share.

-- ARPA's rule: the longest stored n-gram, times the weight of each longer context.
create or replace macro _lmdb.backed_off(word_id, matched_log10_prob, weights) as case
    when word_id = {{ BOS }} or matched_log10_prob + coalesce(weights, 0) < {{ IMPOSSIBLE }} / 2
        then cast('-inf' as double)
    else cast(matched_log10_prob + coalesce(weights, 0) as double)
end;

-- The weight that makes a context sum to 1, as in build/estimation/backoff_weights.sql, from what
-- its stored words have after it and after the shorter context.
create or replace macro _lmdb.backoff_weight(stored, shorter) as
case when shorter > 1 - 1e-9 then 1 else greatest(1 - stored, 1e-12) / (1 - shorter) end;

create or replace macro _lmdb.perplexity(log10_prob, tokens) as
pow(10, -log10_prob / nullif(tokens, 0));

-- A factor as a whole multiple of 1e-7. Sums of those are exact, so the number of threads cannot
-- change even the last digit of a score. A factor without an estimate counts as impossible.
create or replace macro _lmdb.fixed_point(log10_prob) as
coalesce(round(log10_prob * 1e7), cast('-inf' as double));

-- A fixed-point number has no minus infinity, so a very low one stands for it.
create or replace macro _lmdb.logarithm(stored) as
case when stored <= {{ IMPOSSIBLE }} then cast('-inf' as double) else cast(stored as double) end;

-- How far the likelihood of so many words is trusted. Bayes' rule takes them as independent
-- evidence, and so is too sure of itself, the more so the longer the text. Beyond the `longest`
-- that was tried, more words make it no surer.
create or replace macro _lmdb.trust(words, scale, exponent, longest) as
least(1, scale * pow(greatest(least(words, longest), 1), -exponent))
* least(1, longest / greatest(words, 1));

-- Lists of numbers, added place by place.
create or replace macro _lmdb.added(lists) as list_reduce(
    lists, lambda total, terms: list_transform(total, lambda term, place: term + terms[place])
);
