-- In:  selected_tokens (word_id) and selected_words (word_id, word), with the corpus's ids;
--      settings (min_count); listed_words (word) if there is a vocabulary file; and
--      allowed_words (word) if the words of the text are limited to those.
-- Out: a row per word, with its frequency and whether the model wants it. The runner numbers the
--      rows: the markers first, which so keep their ids, and then the wanted words by frequency.
with frequencies as (
    select
        word_id,
        count(*) as frequency
    from selected_tokens
    group by word_id
),

words as (
    select
        word,
        word_id,
        case word
            when '<s>' then {{ BOS }} when '</s>' then {{ EOS }} when '<unk>' then {{ UNK }}
        end as marker_id
    from selected_words
),

seen as (
    select
        words.word,
        words.marker_id,
        words.word_id as corpus_word_id,
        coalesce(frequencies.frequency, 0) as frequency
    from words
    left join frequencies on words.word_id = frequencies.word_id
    where frequencies.frequency > 0 or words.marker_id is not null
)

{% if has_word_list %}
    select
        seen.marker_id,
        seen.corpus_word_id,
        coalesce(seen.word, listed_words.word) as word,
        coalesce(seen.frequency, 0) as frequency,
        listed_words.word is not null as is_wanted
    from seen
    full join listed_words on seen.word = listed_words.word
{% else %}
    select
        *,
        frequency >= (select settings.min_count from settings)
        {% if variant.has_allowed_words %}
            and word in (select allowed_words.word from allowed_words)
        {% endif %}
            as is_wanted
    from seen
{% endif %}
