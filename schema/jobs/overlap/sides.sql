-- The two sides of a comparison, in the same ids. With _exact, a word is a token of the corpus.

-- In:  _items (item, sentences), by name. Out: a row per item, with its list of words.
create or replace macro _lmdb.item_words(_items, _exact, _are_characters) as table
select
    item,
    case
        when _exact then flatten(sentences)
        else flatten(list_transform(
            sentences, lambda _lm_one: _lmdb.loose_words(_lmdb.rejoined(_lm_one, are_characters))
        ))
    end as words,
    _exact as is_exact
from query_table(_items)
cross join (select _are_characters as are_characters) as arguments;

-- In:  those rows, by name. Out: a row per word of an item, with an id from 1 and its size.
create or replace macro _lmdb.item_tokens(_item_words) as table
select
    * exclude (is_exact),
    cast(dense_rank() over (order by word asc) as integer) as word_id,
    case when is_exact then 2 else _lmdb.halves(word) end as halves
from (
    select
        item as unit_id,
        is_exact,
        generate_subscripts(words, 1) as place,
        unnest(words) as word
    from query_table(_item_words)
) as tokens;

-- In:  _tokens and _words of a corpus, and _item_tokens, by name.
-- Out: a row per word of the corpus. Its unit is its document, in which `place` gives the order,
--      across sentence ends. A word that no item has is -1.
create or replace macro _lmdb.text_tokens(
    _tokens, _words, _item_tokens, _exact, _are_characters
) as table
with _lm_ids as materialized (
    select distinct
        word,
        word_id
    from query_table(_item_tokens)
),

_lm_parts as materialized (
    select
        word_id,
        case when _exact then [word] else _lmdb.loose_words(word) end as parts,
        not _exact and (_are_characters or regexp_matches(word, '[<&\]]')) as needs_neighbours
    from query_table(_words)
    where word_id not in ({{ BOS }}, {{ EOS }})
),

-- Most tokens become words by themselves. Only a sentence that may have markup is read whole.
_lm_read_whole as materialized (
    select distinct sentence_id from query_table(_tokens) as tokens
    semi join _lm_parts on tokens.word_id = _lm_parts.word_id and _lm_parts.needs_neighbours
),

_lm_by_token as (
    select
        tokens.document_id,
        tokens.token_id,
        parts.part,
        parts.word_id
    from query_table(_tokens) as tokens
    inner join (
        select
            split.* exclude (word),
            _lm_ids.word_id
        from (
            select
                word_id as own_id,
                generate_subscripts(parts, 1) as part,
                unnest(parts) as word
            from _lm_parts
        ) as split
        left join _lm_ids on split.word = _lm_ids.word
    ) as parts on tokens.word_id = parts.own_id
    -- This is an anti join that names `parts`, so that it comes last. If it came first, DuckDB
    -- would take the tokens for the smaller side of the other join, and hold them all.
    left join _lm_read_whole on tokens.sentence_id = _lm_read_whole.sentence_id
    where coalesce(_lm_read_whole.sentence_id, -parts.part) < 0
),

_lm_sentences as (
    select
        tokens.document_id,
        min(tokens.token_id) as token_id,
        _lmdb.loose_words(case
            when _are_characters
                then _lmdb.rejoined(list(words.word order by tokens.token_id asc), true)
            else _lmdb.with_whole_entities(string_agg(
                case when regexp_matches(forms.form, '^[\p{Z}\p{Cc}]') then ' ' else chr(31) end
                || words.word, '' order by tokens.token_id asc
            ))
        end) as parts
    from query_table(_tokens) as tokens
    inner join query_table(_words) as words on tokens.word_id = words.word_id
    left join _lmdb.forms as forms
        on tokens.corpus_id = forms.corpus_id and tokens.form_id = forms.form_id
    semi join _lm_read_whole on tokens.sentence_id = _lm_read_whole.sentence_id
    where tokens.word_id not in ({{ BOS }}, {{ EOS }})
    group by tokens.document_id, tokens.sentence_id
),

_lm_by_sentence as (
    select
        split.* exclude (word),
        _lm_ids.word_id
    from (
        select
            document_id,
            token_id,
            generate_subscripts(parts, 1) as part,
            unnest(parts) as word
        from _lm_sentences
    ) as split
    left join _lm_ids on split.word = _lm_ids.word
)

select
    document_id as unit_id,
    (token_id << 24) + part as place,
    coalesce(word_id, -1) as word_id
from (
    select * from _lm_by_token
    union all
    select * from _lm_by_sentence
) as words;
