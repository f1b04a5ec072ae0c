create or replace macro _lmdb.capitalised(word) as upper(word[1]) || word[2:];

-- In:  _tokens, the name of a relation with the columns of _lmdb.tokens.
-- Out: the same rows, each with its `form`: as it was written, after the white space before it.
--      Where that is not kept, it is the word after a space, with a capital if it begins prose.
create or replace macro _lmdb.written(_tokens) as table
select
    tokens.*,
    coalesce(forms.form, ' ' || case
        when tokens.position = 1 and not corpora.keep_case then _lmdb.capitalised(words.word)
        else words.word
    end) as form
from query_table(_tokens) as tokens
inner join _lmdb.corpora as corpora on tokens.corpus_id = corpora.corpus_id
inner join _lmdb.words as words
    on tokens.corpus_id = words.corpus_id and tokens.word_id = words.word_id
left join _lmdb.forms as forms
    on tokens.corpus_id = forms.corpus_id and tokens.form_id = forms.form_id;

-- Forms in a row, without the white space before the first.
create or replace macro _lmdb.as_text(forms) as regexp_replace(forms, '^[\s\x{A0}\x{3000}]+', '');
