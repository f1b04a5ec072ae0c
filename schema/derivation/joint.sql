-- P(w1 … wn) of the draft's n-grams of order n, by the chain rule. <s> is as common as </s>.
create temporary table joint_{{ n }} as
select
    {% for column in ngram_key(n) %}
        ngrams.{{ column }},
    {% endfor %}
    {% if n == 1 %}
        pow(10, case
            when ngrams.word_id = {{ BOS }}
                then max(case when ngrams.word_id = {{ EOS }} then ngrams.log10_prob end) over ()
            else ngrams.log10_prob
        end) as joint
    {% else %}
        history.joint * pow(10, ngrams.log10_prob) as joint
    {% endif %}
from temp.main.ngrams as ngrams
{% if n > 1 %}
    inner join joint_{{ n - 1 }} as history
        on {{ matching('ngrams', context_key(n), 'history', ngram_key(n - 1)) }}
{% endif %}
where ngrams.n = {{ n }}
