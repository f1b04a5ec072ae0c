-- In:  word_map.
-- Out: a row per word of the model. <unk> has the frequency of all the words that became it.
select
    word_id,
    case when word_id = {{ UNK }} then '<unk>' else max(word) end as word,
    cast(sum(frequency) as bigint) as frequency
from word_map
where not is_pruned
group by word_id
