-- In:  _lm_phrases (phrase_id, words), selected_tokens and selected_words.
-- Out: a row per place where a phrase stands within a sentence, with the token_id of its start.
-- Only the places of one word of each phrase are tried. Ids go by first appearance, so the word
-- with the highest is probably the rarest.
with _lm_places as materialized (
    select
        places.*,
        {{ "places.word = '*'" if has_wildcards else 'false' }} as is_wildcard,
        -- A marker in mid-phrase would reach into another sentence.
        case
            when places.word = '<s>' and places.place > 0 then null
            when places.word = '</s>' and places.place < places.length - 1 then null
            else words.word_id
        end as word_id
    from (
        select
            phrase_id,
            len(words) as length,
            generate_subscripts(words, 1) - 1 as place,
            unnest(words) as word
        from _lm_phrases
    ) as places
    left join selected_words as words on places.word = words.word
),

_lm_anchors as (
    select
        phrase_id,
        length,
        max(word_id) as word_id,
        arg_max(place, word_id) as place
    from _lm_places
    where not is_wildcard
    group by phrase_id, length
    having count(word_id) = count(*)
),

_lm_starts as materialized (
    select
        anchors.phrase_id,
        anchors.length,
        anchors.place,
        tokens.document_id,
        tokens.sentence_id,
        tokens.position - anchors.place as position,
        tokens.token_id - anchors.place as start
    from selected_tokens as tokens
    inner join _lm_anchors as anchors on tokens.word_id = anchors.word_id
    where tokens.position >= anchors.place
),

_lm_wanted as materialized (
    select
        starts.phrase_id,
        starts.start,
        places.word_id,
        places.is_wildcard,
        starts.start + places.place as token_id
    from _lm_starts as starts
    inner join _lm_places as places
        on starts.phrase_id = places.phrase_id and starts.place <> places.place
),

_lm_fits as (
    select
        wanted.phrase_id,
        wanted.start,
        count(case
            when wanted.is_wildcard then case when tokens.word_id > {{ UNK }} then 1 end
            when tokens.word_id = wanted.word_id then 1
        end) as fits
    from selected_tokens as tokens
    inner join _lm_wanted as wanted on tokens.token_id = wanted.token_id
    group by wanted.phrase_id, wanted.start
)

select starts.* exclude (place)
from _lm_starts as starts
left join _lm_fits as fits on starts.phrase_id = fits.phrase_id and starts.start = fits.start
where coalesce(fits.fits, 0) = starts.length - 1
