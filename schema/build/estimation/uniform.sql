-- In:  model_words, model_discounts and settings.
-- Out: a row per word, with its probability at order 0, below the unigrams. Where they are not
--      to interpolate, it all goes to <unk>, as in SRILM. PAD is for build/groups/unigrams.sql.
select
    word_id,
    case
        when interpolates_unigrams then (select max(uniform_prob) from model_discounts)
        when word_id = {{ UNK }} then 1
        else 0
    end as prob
from (
    select word_id from model_words
    union all
    select {{ PAD }} as word_id
) as words
cross join settings
