-- Finds each token's longest stored n-gram in a trie, with one join for each order.
-- In:  _tokens, as tokens.sql gives them, and _ngrams, as build/model/tables.sql has them, by name.
-- Out: a row per token that is asked about, with
--        matched_n, matched_log10_prob  the longest stored n-gram that ends in it;
--        context_ids, backoffs          the ids and weights of its last 1, 2, … words of context.
--      Where the whole context is weighed from counts, its stored numbers are left out.
create or replace macro {{ storage }}.longest_match(_tokens, _ngrams) as table
with _lm_starts as (
    select
        *
        {% for k in range(2, order + 1) %}
            , lead(word_id, {{ k - 1 }}) over sentence as word_{{ k }}
        {% endfor %}
    from query_table(_tokens)
    window sentence as (partition by {{ sentence_key }} order by position asc)
),

-- The n-grams that begin at each token. DuckDB reads only the parts of the trie that have the keys
-- of a join, but only if no key is NULL. So -1 stands for a missing one.
_lm_begun as (
    select
        ngram_1.id as id_1,
        {% for name, column in [('prob_1', 'log10_prob'), ('backoff_1', 'log10_backoff')] %}
            coalesce(ngram_1.{{ column }}{% if is_group %}, unseen.{{ column }}{% endif %})
                as {{ name }},
        {% endfor %}
        {% for k in range(2, order + 1) %}
            ngram_{{ k }}.id as id_{{ k }},
            ngram_{{ k }}.log10_prob as prob_{{ k }},
            ngram_{{ k }}.log10_backoff as backoff_{{ k }},
        {% endfor %}
        starts.*
    from _lm_starts as starts
    left join query_table(_ngrams) as ngram_1
        on
            ngram_1.n = 1 and starts.word_id = ngram_1.word_id
    {% if is_group %}
            and starts.member_id = ngram_1.context_id
    left join query_table(_ngrams) as unseen
        on unseen.n = 1 and unseen.word_id = {{ PAD }} and starts.member_id = unseen.context_id
    {% endif %}
    {% for k in range(2, order + 1) %}
        left join query_table(_ngrams) as ngram_{{ k }}
            on
                ngram_{{ k }}.n = {{ k }}
                and ngram_{{ k }}.context_id = case
                    when starts.word_{{ k }} is null then -1
                    else coalesce(ngram_{{ k - 1 }}.id, -1)
                end
                and coalesce(starts.word_{{ k }}, -1) = ngram_{{ k }}.word_id
    {% endfor %}
),

-- Those that end at each token, and those that end just before it.
_lm_ended as (
    select
        *,
        {% for k in range(1, order) %}
            lag(id_{{ k }}, {{ k }}) over sentence as context_id_{{ k }},
            lag(backoff_{{ k }}, {{ k }}) over sentence as context_backoff_{{ k }},
            lag(prob_{{ k + 1 }}, {{ k }}) over sentence as stored_{{ k + 1 }},
        {% endfor %}
        prob_1 as stored_1,
        n - cast(is_counted as integer) as longest
    from _lm_begun
    window sentence as (partition by {{ sentence_key }} order by position asc)
)

select
    text_id,
    member_id,
    sentence_id,
    position,
    word_id,
    n,
    is_counted,
    case
        {% for k in range(order, 0, -1) %}
            when longest >= {{ k }} and stored_{{ k }} is not null then {{ k }}
        {% endfor %}
    end as matched_n,
    case matched_n
        {% for k in range(1, order + 1) %}
            when {{ k }} then stored_{{ k }}
        {% endfor %}
    end as matched_log10_prob,
    cast([
        {% for k in range(1, order) %}
            context_id_{{ k }},
        {% endfor %}
    ] as bigint[]) as context_ids,
    cast([
        {% for k in range(1, order) %}
            case when longest > {{ k }} then context_backoff_{{ k }} end,
        {% endfor %}
    ] as decimal(12, 7)[]) as backoffs
from _lm_ended
where is_asked;
