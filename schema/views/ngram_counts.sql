-- In:  _lm_corpora (corpus_id, name), and the tables `tokens` and `words`.
-- Out: a row per n-gram of `length` words, with prob = count(context, word) / count(context).
--      <s> and </s> count as words of an n-gram, but <s> is never the one predicted.
-- The window runs over the words themselves, which spares a join for each word of the context.
with _lm_tokens as (
    select
        tokens.sentence_id,
        tokens.position,
        corpora.name,
        words.word
    from {{ tokens }} as tokens
    inner join _lm_corpora as corpora on tokens.corpus_id = corpora.corpus_id
    inner join {{ words }} as words
        on tokens.corpus_id = words.corpus_id and tokens.word_id = words.word_id
),

_lm_ngrams as (
    select
        name,
        concat_ws(
            ' ',
            {% for distance in range(order - 1, 0, -1) %}
                case when {{ length }} > {{ distance }} then prev_{{ distance }} end,
            {% endfor %}
            null
        ) as context,
        word,
        count(*) as count
    from (
        {% with tokens = '_lm_tokens', item = 'word', pad = 'null' %}
            {% include 'shared/histories.sql' %}
        {% endwith %}
    ) as histories
    where position >= greatest({{ length }} - 1, 1)
    group by all
)

select
    name as corpus,
    context,
    word,
    count,
    count / sum(count) over (partition by name, context) as prob
from _lm_ngrams
