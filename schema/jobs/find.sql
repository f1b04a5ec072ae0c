-- A concordance. Arguments: _lm_phrase, _lm_width, _lm_limit.
-- Out: a row per hit, in reading order, with up to _lm_width words of its sentence on each side.
{% import 'jobs/parts.sql' as parts with context %}
with _lm_phrases as materialized (
    select
        1 as phrase_id,
        _lmdb.pattern(sentences) as words
    from (select {{ parts.phrase('_lm_phrase') }} as sentences from _lm_arguments) as split
),

_lm_hits as materialized (
    select *
    from (
        {% include 'corpus/occurrences.sql' %}
    ) as occurrences
    qualify row_number() over (order by start) <= (select _lm_limit from _lm_arguments)
),

_lm_around as materialized (
    select
        start,
        finish,
        last_sentence_id,
        unnest(range(start - least(position, _lm_width), finish + 1 + _lm_width)) as token_id
    from _lm_hits
    cross join _lm_arguments
),

_lm_shown as materialized (
    select
        around.start,
        tokens.word_id,
        around.token_id - around.start as place,
        case when place < 0 then 1 when around.token_id <= around.finish then 2 else 3 end as part,
        around.token_id in (around.start, around.finish)
        or (tokens.sentence_id <= around.last_sentence_id and tokens.word_id >= {{ UNK }})
            as is_shown
    from selected_tokens as tokens
    inner join _lm_around as around on tokens.token_id = around.token_id
),

_lm_lines as (
    select
        shown.start,
        {% for name in ['before', 'match', 'after'] %}
            coalesce(string_agg(
                case when shown.part = {{ loop.index }} and shown.is_shown then words.word end, ' '
                order by shown.place
            ), '') as {{ name }}{{ '' if loop.last else ',' }}
        {% endfor %}
    from _lm_shown as shown
    inner join selected_words as words on shown.word_id = words.word_id
    group by shown.start
)

select
    lines.* exclude (start),
    sources.source,
    sources.source_row,
    hits.document_id,
    hits.sentence_id,
    hits.position
from _lm_hits as hits
inner join _lm_lines as lines on hits.start = lines.start
inner join selected_sources as sources on hits.document_id = sources.document_id
order by hits.start
