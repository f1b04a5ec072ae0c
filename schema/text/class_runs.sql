-- In:  signs, every character in order; and $classes, of a pattern.
-- Out: a row per class, with the first and last code of each run of characters that it matches.
select
    class,
    list_transform(
        regexp_extract_all(line, class || '+'), lambda run: [unicode(run), unicode(right(run, 1))]
    ) as runs
from unnest($classes) as classes (class)
cross join (select string_agg(sign, '') as line from signs) as everything
