-- In:  _contexts, the name of a relation in which `sentences` is a context, split.
-- Out: the same rows, with what counts of it. After a sentence end, <s> or </s> inside it, a
--      context starts again at <s>.
create or replace macro _lmdb.histories(_contexts) as table
select
    *,
    case when len(sentences) > 1 then ['<s>'] else [] end || coalesce(sentences[-1], []) as last,
    list_max(list_transform(
        last, lambda token, place: case when token in ('<s>', '</s>') then place end
    )) as restart,
    case when restart is null then last else ['<s>'] || last[restart + 1:] end as history
from query_table(_contexts);
