-- In:  ranked_words. Out: the table `vocabulary` of build/model/tables.sql.
select
    word,
    word_id,
    log10_prob,
    cast(place as integer) as prob_rank
from ranked_words
order by word
