-- What a hypothesis of a recogniser is ranked by: acoustic score + α ln P(text) + β words.
create or replace macro {{ main }}.rescored(score, log10_prob, words, alpha, beta) as
score + case when alpha = 0 then 0 else alpha * ln(10) * log10_prob end + beta * words;
comment on macro {{ main }}.rescored is
'score + alpha * ln P(text) + beta * words: what the hypotheses of a recogniser are ranked by.';
