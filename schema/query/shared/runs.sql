-- In:  _words, one on each line, of which the first _skipped are only context.
-- Out: a row per run of at most _span of the others, in the same form. Each run brings up to
--      _context words from before it.
create or replace macro _lmdb.runs(_words, _skipped, _span, _context) as table
select
    least(start, _context) as skipped,
    array_to_string(words[start - least(start, _context) + 1:start + _span], chr(10)) as run
from (
    select
        words,
        unnest(range(before, greatest(len(words), before + 1), _span)) as start
    from (
        select
            _skipped as before,
            list_filter(string_split(_words, chr(10)), lambda token: token <> '') as words
    ) as given
    where words is not null
) as starts;
