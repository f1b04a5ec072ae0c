-- A memory of the document at hand (after Kuhn and De Mori 1990).
-- In:  _lm_stream (place, document, word, prob, is_new): tokens in order, each with its probability
--      under the model, and whether it is a word that the model lacks.
-- Out: a row per token, with a list of probabilities to be mixed: the model's, and for each order n
--      and window the share of the token among those that followed its last n - 1 tokens there.
--      Where the window does not have that context, the model stands in.
-- lmdb_sql/query/cache.py computes the same without a database, and a test compares the two.
with histories as (
    select
        *,
        lag(word, 1) over document as prev_1,
        lag(word, 2) over document as prev_2
    from _lm_stream
    window document as (partition by document order by place)
),

shares as (
    select
        {% for n, size in windows %}
            count(*) over (
                partition by document, {{ (['word'] + context_key(n)) | join(', ') }}
                order by place range between {{ size }} preceding and 1 preceding
            ) / nullif(count(*) over (
                partition by {{ (['document'] + context_key(n)) | join(', ') }}
                order by place range between {{ size }} preceding and 1 preceding
            ), 0) as share_{{ n }}_{{ size }},
        {% endfor %}
        place,
        prob,
        is_new
    from histories
),

-- A new word that the document has had is no longer one of those that <unk> stands for.
owned as (
    select
        *,
        case when is_new and share_1_{{ widest }} > 0 then 0 else prob end as own
    from shares
)

select
    place,
    [
        own,
        {% for n, size in windows %}
            coalesce(share_{{ n }}_{{ size }}, own),
        {% endfor %}
    ] as probs
from owned
where place >= 0
