-- Perplexity is 10^(-log10_prob / tokens).
create or replace macro _lmdb.perplexity(log10_prob, tokens) as
pow(10, -log10_prob / nullif(tokens, 0));

-- A factor as a whole multiple of 1e-7. Sums of those are exact, so the number of threads cannot
-- change even the last digit of a score. A factor without an estimate counts as impossible.
create or replace macro _lmdb.steps(log10_prob) as
coalesce(round(log10_prob * 1e7), cast('-inf' as double));

-- A fixed-point number has no minus infinity, so a very low one stands for it.
create or replace macro _lmdb.logarithm(stored) as
case when stored <= {{ IMPOSSIBLE }} then cast('-inf' as double) else cast(stored as double) end;
