-- In:  the draft `ngrams`, and joint_<n-1>.
-- Out: its n-grams of order n, with P(w1 … wn) by the chain rule. <s> is as common as </s>.
create temporary table joint_{{ n }} as
select
    {{ ngram_key(n, 'ngrams') }},
    history.joint * pow(10, case
        when ngrams.n = 1 and ngrams.word_id = {{ BOS }}
            then (
                select ends.log10_prob from temp.main.ngrams as ends
                where ends.n = 1 and ends.word_id = {{ EOS }}
            )
        else ngrams.log10_prob
    end) as joint
from temp.main.ngrams as ngrams
inner join joint_{{ n - 1 }} as history
    on {{ matching('ngrams', context_key(n), 'history', ngram_key(n)[:-1]) }}
where ngrams.n = {{ n }}
