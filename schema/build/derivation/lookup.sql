-- In:  `asked` (id, n, word_id, prev_1, …): n-grams in the ids of the model in `tables`.
-- Out: a row for each, with P(word | context) from the model's stored numbers.
-- Most are stored whole. Only the others become sequences of tokens, to be backed off.
with _lm_whole as materialized (
    select
        asked.*,
        ngrams.log10_prob
    from {{ asked }} as asked
    left join {{ tables }}.wide_ngrams as ngrams using ({{ ngram_key(order) }})
),

_lm_tokens as (
    select
        id as text_id,
        {{ ROOT }} as member_id,
        id as sentence_id,
        cast(len(word_ids) as utinyint) as n,
        false as is_counted,
        generate_subscripts(word_ids, 1) as position,
        generate_subscripts(word_ids, 1) = len(word_ids) as is_asked,
        unnest(word_ids) as word_id
    from (
        select
            id,
            list_reverse([{{ ngram_key(order) }}][:n]) as word_ids
        from _lm_whole
        where log10_prob is null
    ) as ngrams
)

select
    id,
    case when word_id = {{ BOS }} then 0 else pow(10, log10_prob) end as prob
from _lm_whole
where log10_prob is not null
union all
select
    text_id as id,
    pow(10, _lmdb.backed_off(word_id, matched_log10_prob, list_sum(backoffs[matched_n:]))) as prob
from {{ storage }}.longest_match('_lm_tokens', '{{ tables }}.ngrams')
