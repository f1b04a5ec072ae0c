-- In:  asked, and its factors at the highest order.
-- Out: a row per order, with how much of `asked` is new at that order. The context of a token
--      has been seen if the n-gram that ends just before it has.
with matches as (
    select
        tokens.sentence_id,
        tokens.position,
        tokens.weight,
        -- A new word is asked about as <unk>, which the text may have, but it matches nothing.
        least(factors.matched_order, tokens.position - max(
            case when tokens.is_new then tokens.position else -1 end
        ) over (partition by tokens.sentence_id order by tokens.position)) as seen
    from asked as tokens
    inner join factors
        on tokens.sentence_id = factors.sentence_id and tokens.position = factors.position
),

kinds as (
    select
        least(position, {{ order }}) as known,
        seen,
        seen_before,
        sum(weight) as tokens
    from (
        select
            *,
            lag(seen, 1, 1) over (partition by sentence_id order by position) as seen_before
        from matches
    ) as pairs
    group by all
),

contexts as (
    select
        n + 1 as n,
        count(*) as seen
    from {{ storage }}.ngrams
    where word_id <> {{ EOS }} and (raw_count > 0 or word_id = {{ BOS }}) and n < {{ order }}
    group by all
    union all
    select
        1 as n,
        1 as seen
)

select
    orders.n as "order",
    coalesce(max(contexts.seen), 0) as contexts_seen,
    pow((select count(*) - 1 from model_words), orders.n - 1) as contexts_possible,
    sum(case when seen_before < least(orders.n - 1, known) then tokens else 0 end) / sum(tokens)
        as unseen_context_rate,
    sum(case when kinds.seen < least(orders.n, known + 1) then tokens else 0 end) / sum(tokens)
        as unseen_ngram_rate
from generate_series(1, {{ order }}) as orders (n)
left join contexts on orders.n = contexts.n
cross join kinds
group by orders.n
order by orders.n
