-- In:  a stored model. Out: the start of a new one: its words, and its n-grams as `chosen_ngrams`.
create temporary table model_words as
select
    word,
    word_id
from {{ storage }}.vocabulary;

create temporary table chosen_ngrams as
select
    n,
    {{ ngram_key(order) }}
from {{ storage }}.wide_ngrams;
