-- Out: a row per held-out token, with the list of what each part gives it: 0 for a word that only
--      other parts know. One that none knows is left out, or a part would gain by knowing little.
create temporary table held_out_tokens as
select [
    {% for part in range(parts | length) %}
        max(case when part = {{ part }} and not is_oov then prob else 0 end),
    {% endfor %}
] as probs
from held_out
group by batch, sentence_id, position
having not bool_and(is_oov)
