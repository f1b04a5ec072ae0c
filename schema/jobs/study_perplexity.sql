-- The perplexity of `asked` at order n.
select _lmdb.perplexity(sum(_lmdb.steps(log10_prob)) / 1e7, count(*)) as perplexity
from (
    {% include 'jobs/factors_at.sql' %}
) as factors
