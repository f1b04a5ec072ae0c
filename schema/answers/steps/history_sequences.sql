-- In:  `histories`, a list of lists of words. Out: a sequence for each, with a placeholder word.
select
    text_id,
    text_id as sentence_id,
    len(history) as first_asked,
    history || ['</s>'] as words
from (
    select
        generate_subscripts(all_histories, 1) as text_id,
        unnest(all_histories) as history
    from (select {{ histories }} as all_histories) as arguments
) as histories
