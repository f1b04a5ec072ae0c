-- In:  _words, the name of a relation with the columns word, `history`, which is the tokens of its
--      sentence so far from <s>, and `earlier`, which is the text before it as it was typed.
-- Out: the same rows with `cased`, the word as it would be written there.
create or replace macro {{ storage }}.truecased(_words) as table
with _lm_places as (
    select
        *,
        case
            when _lmdb.is_wordlike(array_to_string(history[2:], ' '))
                then right(rtrim(earlier), length(history[-1]))
            else '<s>'
        end as before
    from query_table(_words)
),

_lm_habits as (
    select not {{ keep_case }} and count(*) = count(word) as has_capitals
    from {{ storage }}.spellings
)

select
    places.*,
    case
        when here.word is not null then here.spelling
        when places.before = '<s>' and habits.has_capitals
            then _lmdb.capitalised(coalesce(usual.spelling, places.word))
        else coalesce(usual.spelling, places.word)
    end as cased
from _lm_places as places
cross join _lm_habits as habits
left join {{ storage }}.spellings as here on places.word = here.word and places.before = here.before
left join {{ storage }}.spellings as usual
    on places.word = usual.word and usual.before is null and usual.after is null;
