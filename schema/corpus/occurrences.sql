-- In:  _tokens and _words of a corpus, and _phrases (phrase_id, sentences), by name.
-- Out: a row per place where a phrase stands in a document, from the token_id `start` to `finish`.
-- A phrase runs across a sentence end wherever it could have one: after a stop or a quote, or at a
-- line break. Its words have consecutive slots, which count the tokens without the markers.
create or replace macro _lmdb.occurrences(_tokens, _words, _phrases) as table
with _lm_patterns as materialized (
    select
        phrase_id,
        _lmdb.pattern(sentences) as words
    from query_table(_phrases)
),

_lm_places as materialized (
    select
        places.phrase_id,
        places.length,
        places.place,
        places.part.may_open_sentence,
        count(case when places.part.may_open_sentence then 1 end)
            over (partition by places.phrase_id order by places.place asc) as stretch,
        places.part.word is null as is_wildcard,
        -- A marker ties the phrase to an end of a sentence, and stands nowhere else.
        case
            when places.part.word = '<s>' and places.place > 0 then null
            when places.part.word = '</s>' and places.place < places.length - 1 then null
            else words.word_id
        end as word_id
    from (
        select
            phrase_id,
            len(words) as length,
            generate_subscripts(words, 1) - 1 as place,
            unnest(words) as part
        from _lm_patterns
    ) as places
    left join query_table(_words) as words on places.part.word = words.word
),

-- Only the places of one word are tried. Ids go by first appearance, so the word with the highest
-- is probably the rarest.
_lm_anchors as (
    select
        phrase_id,
        length,
        max(word_id) as word_id,
        arg_max(row(place, may_open_sentence, stretch), word_id) as rarest
    from _lm_places
    where not is_wildcard
    group by phrase_id, length
    having count(word_id) = count(*)
),

_lm_tries as materialized (
    select
        anchors.phrase_id,
        anchors.length,
        anchors.rarest[1] as place,
        anchors.rarest[3] as stretch,
        tokens.document_id,
        tokens.token_id,
        tokens.sentence_id,
        tokens.position
    from query_table(_tokens) as tokens
    inner join _lm_anchors as anchors on tokens.word_id = anchors.word_id
    where tokens.position <> 1 or anchors.rarest[2]
),

_lm_sought as materialized (
    select
        tries.phrase_id,
        tries.token_id as try_id,
        tries.document_id,
        places.word_id,
        places.is_wildcard,
        places.may_open_sentence,
        tries.token_id + places.place - tries.place as nearest_id,
        nearest_id - 2 * tries.sentence_id as slot,
        places.stretch <> tries.stretch as may_cross
    from _lm_tries as tries
    inner join _lm_places as places
        on tries.phrase_id = places.phrase_id and tries.place <> places.place
),

-- Where no sentence can end in between, the token's id is known, which finds it much faster.
_lm_found as (
    {% for key, condition in [
        ('tokens.token_id = sought.nearest_id', 'not sought.may_cross'),
        ('tokens.token_id - 2 * tokens.sentence_id = sought.slot', 'sought.may_cross'),
    ] %}
        select
            sought.phrase_id,
            sought.try_id,
            tokens.token_id,
            tokens.sentence_id,
            tokens.position
        from query_table(_tokens) as tokens
        inner join _lm_sought as sought on {{ key }} and {{ condition }}
        where case
            when tokens.document_id <> sought.document_id then false
            when tokens.token_id - 2 * tokens.sentence_id <> sought.slot then false
            when tokens.position = 1 and not sought.may_open_sentence then false
            when sought.is_wildcard then tokens.word_id >= {{ UNK }}
            else tokens.word_id = sought.word_id
        end
        {{ between(loop, 'union all') }}
    {% endfor %}
),

_lm_fits as (
    select
        phrase_id,
        try_id,
        count(*) as fits,
        min(token_id) as start,
        max(token_id) as finish,
        min(sentence_id) as sentence_id,
        max(sentence_id) as last_sentence_id,
        arg_min(position, token_id) as position
    from _lm_found
    group by phrase_id, try_id
)

select
    tries.phrase_id,
    tries.document_id,
    least(tries.token_id, fits.start) as start,
    greatest(tries.token_id, fits.finish) as finish,
    least(tries.sentence_id, fits.sentence_id) as sentence_id,
    greatest(tries.sentence_id, fits.last_sentence_id) as last_sentence_id,
    case when tries.place = 0 then tries.position else fits.position end as position
from _lm_tries as tries
left join _lm_fits as fits on tries.phrase_id = fits.phrase_id and tries.token_id = fits.try_id
where coalesce(fits.fits, 0) = tries.length - 1;
