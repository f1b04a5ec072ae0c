-- In:  selected_tokens (word_id) and selected_words (word_id, word), with the corpus's ids;
--      listed_words (word), which is empty unless the user gave a list; and settings.
-- Out: a row per word, with its frequency and whether the model may have it. The runner numbers the
--      rows from 1 as `place`: the markers, which so keep their ids, then the commonest eligible.
with frequencies as (
    select
        word_id,
        count(*) as stored_tokens,
        cast({{ count }} as bigint) as frequency
    from {{ tokens }}
    group by word_id
),

seen as (
    select
        words.word,
        words.word_id as corpus_word_id,
        frequencies.stored_tokens,
        frequencies.frequency
    from selected_words as words
    left join frequencies on words.word_id = frequencies.word_id
    where frequencies.frequency > 0 or words.word in ('<s>', '</s>', '<unk>')
)

select
    seen.corpus_word_id,
    coalesce(seen.word, listed_words.word) as word,
    coalesce(seen.stored_tokens, 0) as stored_tokens,
    coalesce(seen.frequency, 0) as frequency,
    case seen.word
        when '<s>' then {{ BOS }} when '</s>' then {{ EOS }} when '<unk>' then {{ UNK }}
    end as marker_id,
    coalesce(seen.frequency, 0) >= settings.min_count
    and (listed_words.word is not null or not settings.has_word_list) as is_eligible
from seen
full join listed_words on seen.word = listed_words.word
cross join settings
