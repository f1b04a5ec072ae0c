-- A label must not depend on how a text is capitalised, so a group classifies each token in the
-- case that its training text has most often. Case stays evidence under `keep_case`, and where some
-- labels are written in capitals and others are not. There, only unknown tokens are changed.
-- Out: a row per `form`, with the word that it is read as. A token is looked up as it is
--      written, and then in lower case.
create or replace macro {{ storage }}.usual_case() as table
with _lm_words as (
    select
        word,
        word_id
    from {{ storage }}.vocabulary
    where {{ is_recased }} and word_id > {{ UNK }} and lower(word) <> upper(word)
),

_lm_counts as materialized (
    select
        words.*,
        unigrams.context_id as member_id,
        unigrams.raw_count
    from _lm_words as words
    inner join {{ storage }}.ngrams as unigrams
        on unigrams.n = 1 and words.word_id = unigrams.word_id
),

_lm_habits as (
    select
        member_id,
        sum(case when word = upper(word) then raw_count else -raw_count end) > 0 as is_in_capitals
    from _lm_counts
    group by member_id
),

-- A few odd labels among thousands do not decide for all.
_lm_group as (
    select
        {{ is_prose }} or weighted_avg(cast(habits.is_in_capitals as integer), members.documents)
        between 0.01 and 0.99 as keeps_case
    from _lm_habits as habits
    inner join {{ storage }}.members as members on habits.member_id = members.member_id
),

_lm_totals as (
    select
        word,
        word_id,
        sum(raw_count) as occurrences
    from _lm_counts
    group by all
),

_lm_readings as (
    select
        word as form,
        word_id,
        0 as place
    from _lm_words
    where (select keeps_case from _lm_group)
    union all
    select
        lower(word) as form,
        word_id,
        row_number() over (partition by lower(word) order by occurrences desc, word desc) as place
    from _lm_totals
)

select
    form,
    arg_min(word_id, place) as word_id
from _lm_readings
group by form;

-- In:  _tokens, as query/steps/tokens.sql gives them, by name. Out: the same, in the usual case.
create or replace macro {{ storage }}.recased(_tokens) as table
{% if is_recased %}
    with _lm_usual as materialized (select * from {{ storage }}.usual_case())

    select
        tokens.* exclude (written, word_id),
        coalesce(as_written.word_id, lowered.word_id, tokens.word_id) as word_id
    from query_table(_tokens) as tokens
    left join _lm_usual as as_written on tokens.written = as_written.form
    left join _lm_usual as lowered on lower(tokens.written) = lowered.form;
{% else %}
    select * from query_table(_tokens);
{% endif %}
