-- In:  _sequences, the name of a relation (text_id, member_id, sentence_id, first_asked, words).
--      member_id is the id of the empty context: 0, or that of the member of a group to be asked.
-- Out: a row per word, with its id. It and its context are n words. The model's family says
--      whether its answer comes from the raw counts after that context.
create or replace macro {{ storage }}.tokens(_sequences) as table
select
    tokens.text_id,
    tokens.member_id,
    tokens.sentence_id,
    tokens.position,
    tokens.position >= tokens.first_asked as is_asked,
    coalesce(vocabulary.word_id, {{ UNK }}) as word_id,
    {% if is_recased %}
        tokens.word as written,
    {% endif %}
    cast(least(tokens.position + 1, {{ order }}) as utinyint) as n,
    {{ storage }}.is_counted(tokens.position < {{ order - 1 }} and not tokens.starts_sentence)
        as is_counted
from (
    select
        text_id,
        member_id,
        sentence_id,
        first_asked,
        first_asked > 0 and words[1] = '<s>' as starts_sentence,
        cast(generate_subscripts(words, 1) - 1 as integer) as position,
        unnest(words) as word
    from query_table(_sequences)
    where _lmdb.has_no_collation()
) as tokens
left join {{ storage }}.vocabulary as vocabulary on tokens.word = vocabulary.word;
