-- In:  parsed_<n>. Out: its first line that is malformed, or that repeats an n-gram.
select
    line_number,
    fault
from parsed_{{ n }}
where fault is not null
union all
select
    max(line_number) as line_number,
    format('repeats the n-gram of line {:,}', min(line_number)) as fault
from parsed_{{ n }}
where fault is null
group by {{ ngram_key(n) }}
having count(*) > 1
order by line_number
limit 1
