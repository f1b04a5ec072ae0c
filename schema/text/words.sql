-- The words tokenizer, for prose. One pass finds the sentences and a second their words.
-- The pattern of words ignores case and never spans a space, and no sentence ends inside a word.
-- So the words of a text depend neither on its case nor on what stands around them.
-- Python splits single questions by the same patterns, in text/splitters.py.
-- The patterns are RE2: the first alternative that fits wins, and there is no look-around.
-- Each Unicode class costs about a millisecond a statement to compile, so they are used sparingly.

-- Characters

{% set space %}\p{Z}\p{Cc}\x{200B}{% endset %}
{% set line_break %}\n\r\x{85}\x{2028}\x{2029}{% endset %}
{% set gap %}[ \t\x{A0}\x{202F}]+{% endset %}
{% set stop %}.!?…‼⁇⁈⁉‽。．！？｡؟۔।॥։።፧။។{% endset %}
{% set closer %}"''’”›)\]}）］」』】》〉{% endset %}
{% set invisible %}\x{AD}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}\x{2066}-\x{2069}\x{FEFF}{% endset %}
-- Whole blocks, because RE2 does not know the newest emoji and ideographs.
{% set pictographs %}\x{1F000}-\x{1FAFF}{% endset %}
{% set by_character %}\p{Han}\x{20000}-\x{3FFFF}\p{Hiragana}\p{Katakana}ー{% endset %}
-- Letters, marks and digits of every script but those that go by character.
{% set letter %}[^\p{P}\p{S}{{ space }}{{ pictographs }}{{ by_character }}]{% endset %}
{% set alphabetic %}[0-9A-Za-zÀ-ÖØ-öø-\x{36F}Ά\x{388}-\x{52F}\x{5D0}-\x{5EA}\x{1E00}-\x{1FBC}]{% endset %}
{% set capitals %}A-ZÀ-ÖØ-ÞΆ-ΫЀ-Я{% endset %}
{% set small %}[a-zß-öø-ÿά-ώа-џ]{% endset %}
{% set greek %}\x{390}\x{3AC}-\x{3CE}\x{1F00}-\x{1FB7}\x{1FC2}-\x{1FC7}\x{1FD0}-\x{1FD7}\x{1FE0}-\x{1FE7}\x{1FF2}-\x{1FF7}{% endset %}
{% set last_sigma %}([{{ greek }}])σ([^{{ greek }}]|$){% endset %}
{% set full_width = '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' %}
{% set half_width = '0123456789abcdefghijklmnopqrstuvwxyz' %}
{% set wide_point %}([０-９])．([０-９]){% endset %}
{% set ligatures = 'ﬀff ﬁfi ﬂfl ﬃffi ﬄffl ﬅst ﬆst' %}

-- Words

{% set titles = 'mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|hon|st|mt|capt|col|gen|lt|sgt|gov|sen' %}
{% set may_be_last = 'jr|sr|etc|inc|ltd|approx|ph\\.d' %}
-- "I." and "я." are far more often the end of a sentence.
{% set initial %}[a-hj-zà-öø-þčłśšžα-ωа-юё-џ]\.{% endset %}
-- U.S., e.g., т.е.
{% set dotted %}(?:[a-zà-öø-þčłśšžα-ωа-џ]\.){2,}{% endset %}
{% set abbreviation %}(?:{{ titles }}|{{ may_be_last }}|vs|viz|cf|vol|pp)\.|{{ dotted }}(?:[a-z]\b)?{% endset %}

-- An address ends before the punctuation of its sentence, but keeps a pair of brackets.
{% set path_end %}(?:{{ alphabetic }}|[/=&#%+~@$_-]|\((?:{{ alphabetic }}|[_,.%-])*\)){% endset %}
{% set path %}/(?:[.,:;!?'']*{{ path_end }})*{% endset %}
-- Their parts are counted, or each word of a long a-b-c-… would search to its end for an address.
{% set host %}(?:{{ alphabetic }}+[.-]){0,5}{{ alphabetic }}+\.{% endset %}
-- Without a scheme, only these tell example.com and notes.txt from "end.Next".
{% set endings = 'com|org|net|edu|gov|mil|info|biz|io|ai|co|dev|app|ly|tv|eu|uk|de|fr|nl|ru|ch|jp'
    ~ '|cn|ca|au|nz|br|txt|csv|json|xml|html?|php|pdf|docx?|xlsx?|zip|gz|png|jpe?g|gif|mp[34]'
    ~ '|exe|py|js' %}
{% set site %}www\.{{ host }}[a-z]{2,}|{{ host }}(?:{{ endings }})\b{% endset %}
{% set url %}(?:https?|s?ftp|file):/{{ path }}|(?:{{ site }})(?:(?::\d+)?{{ path }})?{% endset %}
{% set email %}{{ alphabetic }}+(?:[._%+''-]{{ alphabetic }}+){0,4}@{{ host }}[a-z]{2,}{% endset %}

-- 1,000.50 and .5
{% set number %}\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\B\.\d+{% endset %}
-- don't, 3.14 and v1.2
{% set plain %}(?:{{ letter }}+(?:''{{ alphabetic }}|\.\p{Nd})*)+{% endset %}

-- Any other character, with what modifies it: a flag, an emoji sequence, a variant of a kanji.
{% set modifier %}[\x{20E3}\x{FE00}-\x{FE0F}\x{1F3FB}-\x{1F3FF}\x{E0020}-\x{E01EF}]{% endset %}
{% set joined_emoji %}\x{200D}[\x{2190}-\x{2BFF}{{ pictographs }}]{% endset %}
{% set sign %}[\x{1F1E6}-\x{1F1FF}]{2}|[^{{ space }}](?:{{ modifier }}|{{ joined_emoji }})*{% endset %}

{% set word %}(?i:<unk>|{{ email }}|{{ url }}|{{ abbreviation }}|{{ initial }}){% endset %}
{% set word = [word, number, plain, sign] | join('|') %}

-- Sentences

-- These are words of their own as well, so it takes a number after them to go on.
{% set before_number = 'no|nos|fig|figs|art|sec|ch|chap|op|ca|est|tab|mar|min|max|ref|para' %}
{% set before_small = 'jan|feb|apr|jun|jul|aug|sept?|oct|nov|dec|eqs?|co|corp|dept|ave|ft|oz'
    ~ '|lbs?|esq|vols|eds|ibid|incl|esp|resp|bros' %}
{% set run %}{{ alphabetic }}+(?:[''’]{{ alphabetic }}+)*{% endset %}
{% set exclaims %}(?:[!?…]|\.\.\.){% endset %}
-- Stops and their closing quotes. French sets » off by a space, and German closes with “ or «.
{% set closing %}[{{ closer }}]|[ \x{A0}\x{202F}]?»\B|\[\d+\]{% endset %}
{% set then_small %}(?:{{ gap }}|--|—){{ small }}{{ alphabetic }}*{% endset %}

-- Where a sentence goes on. Each rule takes the stop, with as much after it as decides that.
{% set short_form %}(?i:{{ abbreviation }}|{{ initial }}|et{{ gap }}al ?\.){% endset %}
{% set numbered %}(?i:{{ before_number }}|{{ before_small }}) ?\.{{ gap }}[A-Z]?\d{% endset %}
{% set shortened %}(?i:{{ before_small }}) ?\.{{ then_small }}{% endset %}
-- "Stop!" he cried
{% set quoted %}{{ exclaims }}+(?: ?[{{ closer }}»“])+{{ then_small }}{% endset %}
-- Oh! how. Without the capital, the text may simply have none.
{% set uncapitalised %}[^{{ stop }}{{ line_break }}{{ capitals }}]*{% endset %}
{% set exclaimed %}[{{ capitals }}](?:{{ uncapitalised }}{{ exclaims }}+{{ then_small }})+{% endset %}
{% set before_comma %}[{{ stop }}]+[{{ closer }}]*[,;:]{% endset %}
{% set in_word %}\.(?:{{ run }}|\p{Nd})|[{{ stop }}](?:[{{ stop }}]|{{ closing }})*\.\d|{{ path }}{% endset %}
{% set goes_on = [short_form, numbered, shortened, quoted, exclaimed, before_comma, in_word, run]
    | join('|') %}

-- Between spaces a quote opens nothing, so tokens that we print split again as they did before.
{% set spaced %}(?: [{{ stop }}{{ closer }}])+(?: |(?m:$)){% endset %}
{% set ending %}[{{ stop }}](?:[{{ stop }}]|{{ closing }})*(?:[“‘«](?:[ \t]|$)|{{ spaced }})?{% endset %}
{% set sentence %}(?:{{ goes_on }}|[^{{ stop }}{{ line_break }}])+(?:{{ ending }})?|{{ ending }}{% endset %}

-- A dot that would go on still ends a sentence before a word that seldom has a capital elsewhere.
{% set opener = 'The|This|That|These|There|He|She|It|We|They|You|But|And|In|If|When|What|Then' %}
{% set last_word %}(?i:(?:{{ may_be_last }}|et al)\.|{{ dotted }}|{{ initial }}){{ gap }}|[a-z]{3,}\.{% endset %}
{% set hidden_end %}((?:^|\s)(?:{{ last_word }}))((?:{{ opener }})[ ,]){% endset %}

-- Full-width letters and numbers, and the ligatures of PDF files, as people type them.
create or replace macro {{ tokenizer }}.as_typed(raw_text) as translate(
    {% for ligature in ligatures.split() %}
        replace(
    {% endfor %}
    regexp_replace(raw_text, '{{ wide_point }}', '\1.\2', 'g'),
    {% for ligature in ligatures.split() %}
        '{{ ligature[0] }}', '{{ ligature[1:] }}'),
    {% endfor %}
    '{{ full_width }}{{ full_width[10:] | upper }}',
    '{{ half_width }}{{ half_width[10:] | upper }}'
);

create or replace macro {{ tokenizer }}.visible(raw_text) as _lmdb.composed(
    regexp_replace(
        case
            when regexp_matches(raw_text, '[０-９Ａ-Ｚａ-ｚﬀ-ﬆ]') then {{ tokenizer }}.as_typed(raw_text)
            else raw_text
        end,
        '[{{ invisible }}]', '', 'g'
    )
);

create or replace macro {{ tokenizer }}.straight_quotes(raw_text) as regexp_replace(
    regexp_replace(raw_text, '[‘’‚‛]', '''', 'g'), '[“”„‟]', '"', 'g'
);

-- Σ has two small forms, and its place in the word decides.
create or replace macro {{ tokenizer }}.folded(raw_text) as
case
    when {{ keep_case }} then raw_text
    else regexp_replace(
        replace(nfc_normalize(lower(raw_text)), 'ς', 'σ'), '{{ last_sigma }}', '\1ς\2', 'g'
    )
end;

{% for name, markers in [('sentences', ''), ('marked_sentences', '</?s>|')] %}
    create or replace macro {{ tokenizer }}.{{ name }}(raw_text) as list_filter(
        list_transform(
            regexp_extract_all(
                regexp_replace(
                    {{ tokenizer }}.visible(raw_text),
                    '{{ hidden_end }}', '\1' || chr(10) || '\2', 'g'
                ),
                '{{ sentence }}'
            ),
            lambda one_sentence: regexp_extract_all(
                {{ tokenizer }}.folded({{ tokenizer }}.straight_quotes(one_sentence)),
                '{{ markers }}{{ word }}'
            )
        ),
        lambda sentence: len(sentence) > 0
    );
{% endfor %}

create or replace macro {{ tokenizer }}.normalised(raw_word) as {{ tokenizer }}.folded(
    {{ tokenizer }}.straight_quotes(trim({{ tokenizer }}.visible(raw_word)))
);

-- The text whose characters, white space aside, are one by one those of its words. A very few
-- capitals have a small form that takes up the accent after it; a text with one loses its case.
create or replace macro {{ tokenizer }}.written(raw_text) as list_transform(
    [{{ tokenizer }}.visible(raw_text)],
    lambda seen: case
        when {{ keep_case }} or length(nfc_normalize(lower(seen))) = length(seen) then seen
        else nfc_normalize(lower(seen))
    end
)[1];
