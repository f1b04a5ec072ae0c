-- Perplexity is 10^(-log10_prob / tokens).
create or replace macro _lmdb.perplexity(log10_prob, tokens) as
pow(10, -log10_prob / nullif(tokens, 0));
