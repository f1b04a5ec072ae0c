-- In:  the draft `ngrams`, whose orders below n are final.
-- Out: its rows of order n, with P(w | h) and P(w | h without its oldest word).
with suffixes as (
    select
        id,
        {% for column in ngram_key(order) %}
            {{ column if loop.index < n else PAD }} as {{ column }},
        {% endfor %}
        n - 1 as n
    from temp.main.ngrams
    where n = {{ n }}
)

select
    draft.*,
    pow(10, draft.log10_prob) as prob,
    shorter.prob as shorter_prob
from temp.main.ngrams as draft
inner join (
    {% with asked = 'suffixes', storage = 'temp.main' %}
        {% include 'derivation/lookup.sql' %}
    {% endwith %}
) as shorter on draft.id = shorter.id
-- Some toolkits list <s> after a context, though it is never predicted.
where draft.word_id <> {{ BOS }}
