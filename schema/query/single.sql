-- Where a single model differs from a group. query/groups/members.sql defines the same two macros.

-- The id of the empty context, for the label that a question names.
create or replace macro {{ storage }}.member_id(_label) as case
    when _label is null then {{ ROOT }}
    else error('This model was not trained by a field, so it takes no label.')
end;

-- In:  _questions, the name of a relation (member_id).
-- Out: a row per member of it and word, with its probability as a unigram, and its rank by that.
create or replace macro {{ storage }}.ranked_words(_questions) as table
select
    {{ ROOT }} as member_id,
    *
from {{ storage }}.vocabulary;
