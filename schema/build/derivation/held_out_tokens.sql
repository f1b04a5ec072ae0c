-- Out: a row per held-out token, with the list of what each part gives it: 0 for a word that it
--      does not know, or it would gain by knowing little. em_step.sql skips those that none knows.
create temporary table held_out_tokens as
select [
    {% for part in range(parts | length) %}
        max(case when part = {{ part }} and not is_oov then prob else 0 end),
    {% endfor %}
] as probs
from held_out
group by batch, sentence_id, position
