-- In:  _tokens, _words and _documents of a corpus, by name; and a phrase, split into _sentences.
-- Out: a row per hit, in reading order and as written, with up to _width words of its sentence
--      on each side.
create or replace macro _lmdb.find(_tokens, _words, _documents, _sentences, _width, _limit) as table
with _lm_arguments as (
    select
        1 as phrase_id,
        _sentences as sentences,
        cast(_width as bigint) as _lm_width,
        _limit as _lm_limit
),

_lm_hits as materialized (
    select * from _lmdb.occurrences(_tokens, _words, '_lm_arguments')
    qualify row_number() over (order by start asc) <= (select _lm_limit from _lm_arguments)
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
        tokens.*,
        around.token_id - around.start as place,
        case when place < 0 then 1 when around.token_id <= around.finish then 2 else 3 end as part,
        around.token_id in (around.start, around.finish)
        or (tokens.sentence_id <= around.last_sentence_id and tokens.word_id >= {{ UNK }})
            as is_shown
    from query_table(_tokens) as tokens
    inner join _lm_around as around on tokens.token_id = around.token_id
),

_lm_lines as (
    select
        shown.start,
        {% for name in ['before', 'match', 'after'] %}
            _lmdb.as_text(coalesce(string_agg(
                case when shown.part = {{ loop.index }} and shown.is_shown then shown.form end, ''
                order by shown.place asc
            ), '')) as {{ name }}{{ between(loop, ',') }}
        {% endfor %}
    from _lmdb.written('_lm_shown') as shown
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
inner join query_table(_documents) as sources on hits.document_id = sources.document_id
order by hits.start asc;
