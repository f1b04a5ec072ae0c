-- Out: a row per held-out token, with the list of what each part gives it: 0 for a word that
--      only other parts know, and its probability of <unk> for one that none does.
create temporary table held_out_tokens as
with tokens as (
    select
        bool_and(is_oov) as is_unknown,
        [
            {% for part in range(parts | length) %}
                max(case when part = {{ part }} then prob end),
            {% endfor %}
        ] as probs,
        [
            {% for part in range(parts | length) %}
                bool_or(part = {{ part }} and is_oov),
            {% endfor %}
        ] as are_oov
    from held_out
    group by batch, sentence_id, position
)

select
    list_transform(
        probs, lambda prob, place: case when are_oov[place] and not is_unknown then 0 else prob end
    ) as probs
from tokens
