-- How a model that interpolates answers. Each family defines these three macros, and Python's
-- look-up in Python follows the same rules.

-- In:  _evidence, the name of a relation with a row per word asked about:
--        word_id, n, raw_count          the word; the length and count of it with its context;
--        matched_n, matched_log10_prob  the longest stored n-gram that ends the question;
--        backoffs                       the weights of the last 1, 2, … words of the context;
--        total, types, …, d1, …         as counted_contexts.sql gives them, or else NULL.
-- Out: the same rows, with prob, log10_prob and matched_order.
create or replace macro {{ storage }}.rule(_evidence) as table
select
    *,
    _lmdb.backed_off(word_id, matched_log10_prob, weights) as stored_log10_prob,
    case
        when total is null or word_id = {{ BOS }} then stored_log10_prob
        -- The model of a fragment's length differs from this one only at its highest order, where
        -- it goes by raw counts. That is the last step of build/smoothers/kneser_ney.sql.
        else log10(
            (raw_count - case raw_count when 0 then 0 when 1 then d1 when 2 then d2 else d3 end)
            / total
            + (d1 * seen_once + d2 * seen_twice + d3 * (types - seen_once - seen_twice)) / total
            * case when n = 1 then uniform_prob else pow(10, stored_log10_prob) end
        )
    end as log10_prob,
    pow(10, log10_prob) as prob,
    cast(case when raw_count > 0 then n else coalesce(matched_n, 1) end as integer) as matched_order
from (
    select
        *,
        list_sum(backoffs[matched_n:]) as weights
    from query_table(_evidence)
) as evidence;

-- A fragment is a context that is shorter than the model's, and does not begin with <s>. Adjusted
-- counts would answer it worse than the model of its own length does.
create or replace macro {{ storage }}.is_counted(_is_fragment) as
{{ has_fragments }} and _is_fragment;

-- How many of the likeliest unigrams may have lost their place, among so many words that are stored
-- after a context. Interpolation never lowers a word by storing it.
create or replace macro {{ storage }}.displaced(_followers) as 0;
