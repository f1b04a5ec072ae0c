-- In:  _tokens, as query/steps/tokens.sql gives them, by name. Their member does not matter.
-- Out: a row per text and member, with the sum of the factors of its `words`, in fixed point.
--      Those are the tokens that the group knows: an unknown one would only favour the member that
--      has seen least. Nor does </s> count, since a text need not be a whole sentence. But after a
--      letter it ends a word, so a model of characters is asked about a space there. That does not
--      hold in a script without spaces.
create or replace macro {{ storage }}.likelihoods(_tokens) as table
with _lm_own as materialized (
    select
        tokens.*,
        known.word,
        regexp_matches(known.word, '\p{L}') as is_lettered
    from {{ storage }}.recased(_tokens) as tokens
    left join {{ storage }}.vocabulary as known
        on tokens.word_id = known.word_id and known.word_id > {{ UNK }}
),

_lm_asked as (
    select
        * exclude (word, is_lettered, word_id),
        case
            when
                {{ has_characters }} and word_id = {{ EOS }}
                and lag(is_lettered and not regexp_matches(word, '[{{ scripts.UNSPACED }}]'))
                    over (partition by sentence_id order by position asc)
                then (
                    select coalesce(max(spaces.word_id), {{ EOS }})
                    from {{ storage }}.vocabulary as spaces
                    where spaces.word = '▁'
                )
            else word_id
        end as word_id
    from _lm_own
),

_lm_asked_of_all as (
    select tokens.* replace (members.member_id as member_id)
    from _lm_asked as tokens
    {% if rivals is defined %}
        -- In training, a trial is scored only by the members that rivals.sql chose for it.
        inner join {{ rivals }} as members on tokens.text_id = members.text_id
    {% else %}
        cross join {{ storage }}.members as members
    {% endif %}
),

_lm_sums as (
    select
        text_id,
        member_id,
        sum(case when word_id > {{ UNK }} then _lmdb.fixed_point(log10_prob) else 0 end)
            as fixed_log10
    from {{ storage }}.factors('_lm_asked_of_all')
    group by text_id, member_id
),

_lm_sizes as (
    select
        text_id,
        count(word) as words,
        count(case when is_lettered then 1 end) as lettered,
        count(case when word_id = {{ UNK }} then 1 end) as oov
    from _lm_own
    where is_asked
    group by text_id
)

select * from _lm_sums
inner join _lm_sizes using (text_id);

-- Bayes' rule: P(label | text) is in proportion to P(label) P(text | label) ^ trust. That is
-- then mixed with P(label), since some texts have a label that their words do not foretell.
-- In:  _likelihoods, as above, by name.
-- Out: a row per text and label, ranked. A text without evidence has none. Beside unknown tokens,
--      spaces, digits and punctuation are no evidence: texts in any script have them.
create or replace macro {{ storage }}.posteriors(_likelihoods, _uniform) as table
with _lm_joint as (
    select
        texts.text_id,
        members.member_id,
        members.label,
        calibration.prior_weight,
        case when _uniform then 1 else members.documents end as documents,
        _lmdb.trust(texts.words, calibration.scale, calibration.exponent, calibration.longest)
        * texts.fixed_log10 / 1e7
        + case when _uniform then 0 else log10(members.documents) end as log10_joint
    from query_table(_likelihoods) as texts
    inner join {{ storage }}.members as members on texts.member_id = members.member_id
    cross join {{ storage }}.calibration as calibration
    where texts.lettered > 0 or (texts.words > 0 and texts.oov = 0)
),

_lm_weighed as (
    select
        *,
        pow(10, log10_joint - max(log10_joint) over (partition by text_id)) as weight
    from _lm_joint
),

_lm_mixed as (
    select
        *,
        (1 - prior_weight) * (weight / sum(weight) over (partition by text_id))
        + prior_weight * (cast(documents as double) / sum(documents) over (partition by text_id))
            as prob
    from _lm_weighed
    -- Under `mle`, every member may find a text impossible.
    where isfinite(weight)
)

select
    text_id,
    label,
    prob,
    -- Rounding makes the `prob` of unlikely labels equal, but their evidence still differs.
    row_number() over (partition by text_id order by prob desc, log10_joint desc, member_id asc)
        as rank
from _lm_mixed;
