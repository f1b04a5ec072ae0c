-- What an analyst sees of a model. The bodies are in a schema that is unique to this training,
-- so with another store in front they fail, and never read that store's model.
create schema if not exists {{ public }};

create or replace macro {{ public }}.prob(word, context := '', label := null) as
{{ storage }}.prob(word, {{ as_text }}(context), label);

comment on macro {{ public }}.prob is
'P(word | context). A context that begins with <s> starts a sentence. NULL without an estimate.';

create or replace macro {{ public }}.score(text, bos := true, eos := true, label := null) as
{{ storage }}.score({{ as_text }}(text), bos, eos, label);

comment on macro {{ public }}.score is
'log10 P(text) by the chain rule. bos := false drops the first <s>; eos := false the last </s>.';

create or replace macro {{ public }}.next_words(
    context := '', k := 10, prefix := '', label := null
) as table
select
    word,
    prob,
    log10_prob,
    matched_order
from {{ storage }}.next_words({{ as_text }}(context), k, prefix, label)
order by rank asc;

comment on macro table {{ public }}.next_words is
'The k likeliest words after the context, among those that begin with the prefix.';

create or replace macro {{ public }}.complete(text, k := 5, label := null) as table
select * from {{ storage }}.complete({{ as_text }}(text), k, label);

comment on macro table {{ public }}.complete is
'The k likeliest words that finish the text''s last word, or follow it if that ends in a space.';

create or replace macro {{ public }}.fill(text, k := 5, label := null) as table
select * from {{ storage }}.fillings({{ as_text }}(text), k, label);

comment on macro table {{ public }}.fill is
'The k likeliest words for the one blank in the text, which is written as ___ or [MASK].';

create or replace macro {{ public }}.explain(
    text, bos := true, eos := true, label := null
) as table
select * from {{ storage }}.explain({{ as_text }}(text), bos, eos, label);

comment on macro table {{ public }}.explain is
'The factors of the chain rule for a text, each with the context that it really used.';

create or replace macro {{ public }}.score_table(
    table_name, text_column, bos := true, eos := true, prefix := '', label := null
) as table
select * from {{ storage }}.score_table(table_name, text_column, bos, eos, prefix, label);

comment on macro table {{ public }}.score_table is
'A table with log10_prob, tokens, oov and perplexity for one column, named after the prefix.';

create or replace macro {{ public }}.tokenize(text) as
{{ tokenizer }}.sentences({{ as_text }}(text));

comment on macro {{ public }}.tokenize is
'The sentences of a text, each as a list of the tokens that the model sees.';

-- Each order is spelled from the one below, so a filter on the context comes before the last join.
-- Inlined, a filter on n skips the other orders, but the plan grows with the square of the order.
create or replace view {{ public }}.ngrams as
with
{% for n in range(1, order + 1) %}
    _lm_order_{{ n }} as {{ 'not' if order <= 8 }} materialized (
        select
            ngrams.id,
            {{ 'contexts.member_id' if n > 1 else 'ngrams.context_id' }} as member_id,
            {{ 'contexts.phrase' if n > 1 else "''" }} as context,
            words.word,
            {{ "contexts.phrase || ' ' ||" if n > 1 }} words.word as phrase,
            ngrams.log10_prob,
            ngrams.log10_backoff
        from {{ storage }}.ngrams as ngrams
        {% if n > 1 %}
            inner join _lm_order_{{ n - 1 }} as contexts on ngrams.context_id = contexts.id
        {% endif %}
        inner join {{ storage }}.vocabulary as words on ngrams.word_id = words.word_id
        where ngrams.n = {{ n }}
    ),
{% endfor %}

_lm_listed as (
    -- These unigrams include the words that a member of a group never saw.
    select
        {{ 'unigrams.member_id' if is_group else ROOT }} as member_id,
        1 as n,
        '' as context,
        words.word,
        unigrams.log10_prob,
        unigrams.log10_backoff
    from {{ storage }}.wide_ngrams as unigrams
    inner join {{ storage }}.vocabulary as words on unigrams.word_id = words.word_id
    where unigrams.n = 1
    {% for n in range(2, order + 1) %}
        union all by name
        select
            {{ n }} as n,
            * exclude (id, phrase)
        from _lm_order_{{ n }}
        where log10_prob is not null
    {% endfor %}
)

select
    {% if is_group %}members.label,{% endif %}
    ngrams.n,
    ngrams.context,
    ngrams.word,
    _lmdb.logarithm(ngrams.log10_prob) as log10_prob,
    case when {{ backs_off }} then _lmdb.logarithm(ngrams.log10_backoff) end as log10_backoff
from _lm_listed as ngrams
{% if is_group %}inner join {{ storage }}.members as members using (member_id){% endif %};

comment on view {{ public }}.ngrams is
'The model itself, as in an ARPA file: each n-gram with its log10 probability and back-off weight.';
