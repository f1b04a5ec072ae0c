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

create or replace view {{ public }}.ngrams as
select
    {% if is_group %}members.label,{% endif %}
    cast(ngrams.n as integer) as n,
    concat_ws(
        ' ',
        {% for column in context_key(order) | reverse %}
            {{ column }}.word,
        {% endfor %}
        null
    ) as context,
    predicted.word,
    _lmdb.logarithm(ngrams.log10_prob) as log10_prob,
    case when {{ backs_off }} then _lmdb.logarithm(ngrams.log10_backoff) end as log10_backoff
from {{ storage }}.wide_ngrams as ngrams
{% if is_group %}inner join {{ storage }}.members as members using (member_id){% endif %}
{% for column in context_key(order) %}
    left join {{ storage }}.vocabulary as {{ column }} on ngrams.{{ column }} = {{ column }}.word_id
{% endfor %}
inner join {{ storage }}.vocabulary as predicted on ngrams.word_id = predicted.word_id;

comment on view {{ public }}.ngrams is
'The model itself, as in an ARPA file: each n-gram with its log10 probability and back-off weight.';
