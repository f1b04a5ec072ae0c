-- In:  model_members, and the n-grams of each order as numbered_<n>.
-- Stores the members, also as the first level of the trie, under which each has its unigrams.
insert into {{ storage }}.members (member_id, label, documents, ngrams)
select
    members.member_id,
    members.label,
    members.documents,
    [
        -- With a probability for the words that it never saw, a member has all of them.
        case when sizes_1.has_all then (select count(*) from model_words) else sizes_1.size end,
        {% for n in range(2, order + 1) %}
            coalesce(sizes_{{ n }}.size, 0),
        {% endfor %}
    ] as ngrams
from model_members as members
{% for n in range(1, order + 1) %}
    left join (
        select
            member_id,
            count(log10_prob) as size,
            bool_or(word_id = {{ PAD }} and log10_prob is not null) as has_all
        from numbered_{{ n }}
        group by member_id
    ) as sizes_{{ n }} on members.member_id = sizes_{{ n }}.member_id
{% endfor %}
order by members.member_id;

insert into {{ storage }}.ngrams (id, n, context_id, word_id, log10_backoff, raw_count)
select
    member_id as id,
    0 as n,
    {{ ROOT }} as context_id,
    member_id as word_id,
    0 as log10_backoff,
    0 as raw_count
from model_members
order by member_id;
