-- Reads a time in the spellings that exports have, and gives NULL for any other text. The clock is
-- taken as it is written, whatever its zone. A number of seconds since 1970 is in UTC.
{% set clock = '[ t:,](\\d{1,2}):(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?[\\s\\pZ]?([ap]m)?' %}
{% set zone = ' ?(?:z|utc|[a-z]{1,3}t)? ?(?:[+-]\\d\\d:?(?:\\d\\d)?)?(?: \\(.*\\))?' %}

-- The date alone: "Tue, February 24th, 2015 at 1:05 PM" becomes "feb 24 2015".
create or replace temporary macro date_words(written) as trim(regexp_replace(
    regexp_replace(
        regexp_replace(written, '{{ clock }}{{ zone }}', ' '),
        '^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|(\d)(?:st|nd|rd|th)|([a-z]{3})[a-z]*',
        '\1\2',
        'g'
    ),
    '[-/., ]+',
    ' ',
    'g'
));

-- The day that such words name. `day_first` decides between 03 04 2015 as April and as March.
create or replace temporary macro day_of(words, day_first) as case
    when regexp_full_match(words, '\d{4}') then try_strptime(words, '%Y')
    when regexp_full_match(words, '\d{8}') then try_strptime(words, '%Y%m%d')
    when regexp_full_match(words, '\d{4} \d\d?') then try_strptime(words, '%Y %m')
    when regexp_matches(words, '^\d{4} ') then try_strptime(words, ['%Y %m %d', '%Y %b %d'])
    when regexp_full_match(words, '[a-z]{3} \d{4}') then try_strptime(words, '%b %Y')
    when not regexp_full_match(words, '\w+ \w+ (\d\d|\d{4})') then null
    when regexp_matches(words, '[a-z]')
        then try_strptime(words, ['%d %b %y', '%d %b %Y', '%b %d %y', '%b %d %Y'])
    when day_first then try_strptime(words, ['%d %m %y', '%d %m %Y'])
    else try_strptime(words, ['%m %d %y', '%m %d %Y'])
end;

create or replace temporary macro clock_of(parts) as to_microseconds(cast(1e6 * case
    when parts[1] = '' then 0
    when cast(parts[1] as integer) > 24 or parts[2] > '59' then null
    else 3600 * case parts[4]
        when '' then cast(parts[1] as integer)
        when 'am' then cast(parts[1] as integer) % 12
        else cast(parts[1] as integer) % 12 + 12
    end + 60 * cast(parts[2] as integer) + coalesce(try_cast(parts[3] as double), 0)
end as bigint));

-- In:  _cells (value), by name.
-- Out: a row per different value, as a time if the day comes first, and if the month does.
--      Where dots separate them, the day always comes first.
create or replace temporary macro readings(_cells) as table
with parts as (
    select
        value,
        lower(_lmdb.label(value)) as written,
        date_words(written) as words,
        clock_of(struct_values(
            regexp_extract(written, '{{ clock }}', ['hour', 'minute', 'second', 'half'])
        )) as clock,
        -- 201502242335 is also a number of milliseconds. It is a date if all its like are.
        case
            when regexp_full_match(written, '(19|20)\d\d(\d\d){3,5}') then rpad(written, 14, '0')
        end as digits,
        try_strptime(digits, '%Y%m%d%H%M%S') as compact,
        case
            when regexp_full_match(written, '\d{9,10}(\.\d+)?') then 1e6
            when regexp_full_match(written, '\d{12,13}') then 1e3
        end * try_cast(written as double) as microseconds
    from (select distinct value from query_table(_cells)) as different
    where written is not null
)

select
    value,
    coalesce(
        case when count(compact) over () = count(digits) over () then compact end,
        make_timestamp(cast(microseconds as bigint)),
        day_of(words, true) + clock
    ) as day_first,
    case
        when microseconds is not null or digits is not null then day_first
        when regexp_matches(written, '^\d\d?\.') then day_first
        else day_of(words, false) + clock
    end as month_first
from parts;
