import gzip
import json
import re
from email.message import EmailMessage

import pytest
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql.files import markdown

pytestmark = pytest.mark.every_case

BOOK = """The Project Gutenberg eBook of Beans

*** START OF THE PROJECT GUTENBERG EBOOK BEANS, AND HOW
TO GROW THEM ***
Sow in May.
End of Project Gutenberg's Beans
*** END OF THE PROJECT GUTENBERG EBOOK BEANS ***
Terms of use.
"""


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<title>T</title><h1>Beans</h1><p>Sow <i>th</i>em\n in&nbsp;May &amp; June",
            ["Beans", "Sow them in May & June"],
        ),
        ("<ul><li>one<li>two</ul><table><tr><td>a<td>b</table>", ["one", "two", "a", "b"]),
        ("a<br>b<br/>c", ["a", "b", "c"]),
        ("<script>if (a<b) '<p>x'</script><!-- no --><svg><text>no</text></svg>yes", ["yes"]),
        ("<div hidden><div>no</div>no</div><b style='display: none'>no</b>yes", ["yes"]),
        ("<p hidden>no</p>a<p style='DISPLAY:none'>no <b>no<p>b<p hidden>no<h2>c", ["a", "b", "c"]),
        ("<ul><li hidden>no<ul><li>no</ul>no<li>a<li hidden><p>no</ul>b", ["a", "b"]),
        ("<dl><dt hidden>no<dd>a<dd hidden>no<dt>b</dl>", ["a", "b"]),
        ("<table><tr hidden><td><table><tr><td>no</table><tr><th hidden>no<td>a</table>", ["a"]),
        ("<table><thead hidden><tr><td>no<tbody><tr><td>a</table>", ["a"]),
        ("<body hidden><p>a<noscript><p>no</p></noscript><i hidden>no</p>b", ["a", "b"]),
        ("<nav><a href=a>Home</a><a href=b>About</a><b>Us</b></nav>", ["Home About Us"]),
        ("<a><b>Up</b></a><a>Next</a><img>to <a>bean</a><i>s</i>", ["Up Next to beans"]),
        ("<pre><code>x = 1</code></pre><pre>a\nb</pre>use <code>ls</code>", ["a", "b", "use ls"]),
        ("<ruby>豆<rt>まめ</ruby>を\n蒔く", ["豆を蒔く"]),
        ("<![if x]>a<![nonsense]> 1 < 2 AT&T", ["a 1 < 2 AT&T"]),
        (BOOK.replace("HOW\n", "HOW ").replace("\n", "<p>"), ["Sow in May."]),
    ],
)
def test_html_gives_what_a_reader_sees(texts_of, page, expected):
    assert texts_of("a.HTM", page) == expected


@pytest.mark.parametrize("rest", ["<!-- open", "<script>open", "<a " * 1000 + "'"], ids=len)
def test_html_that_is_cut_off_is_pointed_out(texts_of, caplog, rest):
    assert texts_of("a.html", f"<p>kept<p>{rest}") == ["kept"]
    assert "<a " in rest or "ends inside" in caplog.text


def test_markdown_gives_its_prose(texts_of):
    notes = """---
title: no
---
Beans
=====

Sow *them* in ~~May~~
[June](https://example.org/no "no")[^1], with `care`. ![no](no.png)

> Quoted <b>words</b>\\
> apart

- [x] dig
  1. water

| a | b |
|---|---|
| c | d |

    no

~~~
no
~~~

[^1]: Or later.
"""
    assert texts_of("a.md.gz", gzip.compress(notes.encode())) == [
        *["Beans", "Sow them in May June, with care.", "Quoted words", "apart", "dig", "water"],
        *["a", "b", "c", "d", "Or later."],
    ]


@pytest.mark.parametrize("name", ["script", "title", "STYLE", "template", "textarea", "svg", "pre"])
@pytest.mark.parametrize(
    ("mention", "expected"),
    [
        ("Add a <{}> tag.", "Add a tag."),
        ("<{}> tags *help*.", "tags help."),
        ("# The <{} id=a> tag", "The tag"),
        ("- <{}>\n- tags", "tags"),
        ("<div>Add a <{}> tag.</div>", "Add a tag."),
        ("Add <div hidden> or <{}> tags.", "Add or tags."),
    ],
)
def test_a_placeholder_in_markdown_hides_no_prose(texts_of, caplog, name, mention, expected):
    for later in ["", f"<{name} hidden>no</{name}>", f"```\n</{name}>\n```", f"- </{name}>"]:
        notes = f"{mention.format(name)}\n\nUse `ls`.\n\n{later}\n\nReap."
        assert texts_of("a.md", notes) == [expected, "Use ls.", "Reap."]
    assert not caplog.text


def test_elements_in_markdown_stay_hidden(texts_of):
    notes = (
        "<script>\nno\n\nno\n</script>\n\nSow <svg>no</svg>`<svg>`\n\n<div hidden>\n\nno\n\n</div>"
    )
    assert texts_of("a.md", notes) == ["Sow <svg>"]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("!!! note\n\n    Sow.\n\n\n    Dig.\n\n        no\n\nReap.", ["Sow.", "Dig.", "Reap."]),
        ('???+ tip inline "In *May*"\n    Sow.\n!!! note ""\n\tDig.', ["In May", "Sow.", "Dig."]),
        ('- Now\n\n    === "May"\n\n        !!! tip\n            Sow.', ["Now", "May", "Sow."]),
        ('!!! note "Sow."\n\nReap.', ["Sow.", "Reap."]),
        ("> [!NOTE]\n> Sow.\n\n:::tip\nDig.\n:::\nReap.", ["Sow.", "Dig.", "Reap."]),
        ("??? Who knows\n\nReap.", ["??? Who knows", "Reap."]),
    ],
)
def test_an_admonition_gives_its_title_and_prose(texts_of, notes, expected):
    assert texts_of("a.md", notes) == expected


def test_prose_between_two_rules_is_no_front_matter(texts_of):
    assert texts_of("a.md", "---\nSow now.\n\n---\nReap.") == ["Sow now.", "Reap."]


def test_markup_has_a_limit(texts_of, monkeypatch):
    monkeypatch.setattr(markdown, "MAX_MARKUP_LENGTH", 10)
    with pytest.raises(lmdb_sql.InputError, match="longer than 10 characters"):
        texts_of("a.md", "more than ten")


def mail(*bodies):
    message = EmailMessage()
    message["Subject"] = "no"
    for subtype, text in bodies:
        message.add_alternative(text, subtype, "latin-1", "quoted-printable")
    message.add_attachment("no", filename="no.txt")
    return bytes(message)


def test_a_mail_gives_its_body(texts_of):
    line = "Sème les fèves. " * 9 + "Voilà."
    assert texts_of("a.eml", mail(("html", "<p>no"), ("plain", line))) == [line]
    assert texts_of("a.eml", mail(("html", "<p>Sème<p>tôt"))) == ["Sème", "tôt"]
    assert texts_of("a.eml", "Subject: no\r\n\r\nSème.\r\n".encode()) == ["Sème."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (mail(), "without a body"),
        (b"Subject: no\n\nS\xe8me.", "as utf-8.*`encoding=`"),
        (b"Content-Type: text/plain; charset=runes\n\nSow.", "as runes"),
    ],
    ids=range(3),
)
def test_a_mail_without_readable_text_is_refused(texts_of, content, cause):
    with pytest.raises(lmdb_sql.InputError, match=cause):
        texts_of("a.eml", content)


def subtitles(form, cues):
    times = "00:00:01,000 --> 00:00:02,000"
    if form == "srt":
        return "".join(f"{number}\n{times}\n{cue}\n\n" for number, cue in enumerate(cues, 1))
    blocks = (f"id\n{times.replace(',', '.')} line:0\n{cue}\n\nNOTE no\n\n" for cue in cues)
    return "WEBVTT\nKind: captions\n\n" + "".join(blocks)


@pytest.mark.parametrize("form", ["srt", "vtt"])
@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (
            ["{\\an8}<i>We sow\nthe beans</i>", "in May.", "1984"],
            ["We sow the beans in May.", "1984"],
        ),
        (["- Now?\n- If 1 < 2 &amp; dry."], ["Now?", "If 1 < 2 & dry."]),
        (["[thunder]", "Run."], ["[thunder]", "Run."]),
        (["no stops here", "nor here"], ["no stops here", "nor here"]),
        (
            ["we<00:00:01.500><c> sow</c>", "we sow", "we sow\nin<00:00:02.000> may"],
            ["we sow", "in may"],
        ),
        (["No.", "No."], ["No.", "No."]),
        (["你好", "我们走吧", "真的吗？", "天气很好"] * 8,) * 2,
        (["那个...", "走吧", "快!", "好"],) * 2,
        (["我们明天", "去种豆。", "真的吗？"], ["我们明天去种豆。", "真的吗？"]),
    ],
)
def test_subtitles_give_what_is_said(texts_of, form, cues, expected):
    assert texts_of(f"a.{form}", subtitles(form, cues)) == expected


def test_a_long_pause_ends_a_sentence(texts_of):
    cues = [("00:01", "00:09", "Beans"), ("01:00", "01:09", "We sow"), ("01:11", "01:12", "now.")]
    blocks = (f"{start}.000 --> {end}.000\n{text}\n\n" for start, end, text in cues)
    assert texts_of("a.vtt", "WEBVTT\n\n" + "".join(blocks)) == ["Beans", "We sow now."]


def conllu_words(*words):
    return "".join(f"{place}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for place, form, misc in words)


def test_a_treebank_gives_its_sentences(texts_of):
    stated = "# text = a = b\n# text_en = no\n" + conllu_words((1, "no", "_"))
    spelled = conllu_words(
        ("1-2", "Au", "_"), (1, "à", "_"), (2, "le", "_"), (2.1, "no", "_"),
        (3, "jardin", "SpaceAfter=No"), (4, ".", "_"),
    )  # fmt: skip
    assert texts_of("a.conllu", f"{stated}\n{spelled}") == ["a = b", "Au jardin."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", "Just prose.\n", "not SRT at line 1"),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\na\n\n00:03 --> soon\nb\n",
            "not VTT at line 6",
        ),
        ("a.conllu", "\nJust prose.\n", "not CoNLL-U .* line 2"),
        ("a.conllu", "# global.columns = ID LEMMA\n1\tsow\n", "no FORM"),
        ("text", "a-1 SOW\na-2 REAP\n", "a-1.*`input_format='kaldi'`"),
        ("7-12.trans.txt", "7-12-0000 SOW\n7-12-0001 REAP\n", "`input_format='kaldi'`"),
        ("train.txt", "utt01 sow\nutt02 reap\n", "`input_format='kaldi'`.*`input_format='text'`"),
        ("2gm-0001", "sow beans\t41\nsow peas\t7\n", "counts of n-grams.*`input_format='text'`"),
        ("a.txt", "phrase\tcount\nsow beans\t4,100 \nsow peas\t7\n", "counts of n-grams"),
        ("v2", "sow_VERB\t1901\t4\t2\nsow_VERB\t1902\t9\t3\n", "counts of n-grams"),
        ("v3", "sow" + "\t1901,4,2" * 40 + "\nreap\t1902,9,3\n", "counts of n-grams"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:03 --> soon\nb", "SRT at line 6"),
        ("a.txt", "Fine beans.\t1\nBad peas.\t0\n", "^The lines .* a label.*`input_format='tsv'`"),
        ("a.txt", ("Sow them. " * 30 + "Reap.\t5\n") * 2, "^The lines .* a label"),
        ("a.txt", "sow\t9\nreap\t7\n", r"that was counted\. Only if the numbers are labels"),
        ("a.txt", "S01 Sow them.\nS02 Reap them.\n", "`input_format='kaldi'`"),
        ("a.counts", "sow\t2\nsow beans\t1\n", "counts of n-grams"),
        ("a.txt", "<s>\t2\nsow\t2\n", "counts of n-grams"),
        ("a.txt", BOOK + "Another text.\n" * 1000, "more after the end"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_is_refused_with_its_cause_but_can_be_read_as_it_is(texts_of, name, content, cause):
    with pytest.raises(lmdb_sql.InputError, match=cause):
        texts_of(name, content)
    assert texts_of(name, content, input_format="text") == content.splitlines()


def test_gutenbergs_boilerplate_is_left_out_of_each_book(texts_of, caplog):
    caplog.set_level("INFO")
    assert list(filter(None, texts_of("a.txt", BOOK * 2))) == ["Sow in May."] * 2
    assert "header and licence, 14 lines" in caplog.text


def test_kaldi_keeps_its_ids(store, write):
    store.import_files(write("text", "a-1 SOW  BEANS\n\na-2\tREAP \na-3\n"), input_format="kaldi")
    assert sentences(store) == ["sow beans", "reap"]
    found = rows(store, "select metadata->>'id', source_row from documents order by 2")
    assert found == [("a-1", 1), ("a-2", 3), ("a-3", 4)]


@pytest.mark.parametrize(
    "content",
    [
        "2031-05-01 sow\n2031-05-02 reap",
        "10 a\n11 b",
        "utt01 sow",
        "B12 is a vitamin.\nRX78 flies!\nA380 has landed.",
        "Beans\t2\nPeas\t3\nSow them in May.\nReap them in July.",
        "A line of fastText begins with __label__x and so on.\nSow.",
    ],
)
def test_text_that_only_resembles_ids_counts_or_labels_is_text(texts_of, content):
    assert texts_of("train.txt", content) == content.splitlines()


@pytest.mark.parametrize("input_format", [None, "fasttext"])
def test_fasttexts_labels_are_a_field(store, write, input_format):
    content = "__label__a Sow beans\n\nReap\t__label__b\n__label__a __label__b Rest\nWait\n"
    store.import_files(write("farm.train", content), input_format=input_format)
    assert sentences(store) == ["sow beans", "reap", "rest", "wait"]
    found = rows(store, "select metadata->>'label', source_row from documents order by 2")
    assert found == [("a", 1), ("b", 3), ('["a","b"]', 4), (None, 5)]


def test_a_mail_is_one_document_with_fields(store, write):
    head = (
        "Subject: =?utf-8?q?F=C3=A8ves?=\n in May\nFrom: Zoé <z@example.org>\nTo: b@example.org\n"
    )
    write("in/a.eml", f"\ufeff{head}Date: Thu, 1 May 2031 09:30:00 +0200\n\nSow.\n\nReap.\n")
    write("in/b.eml", "From: <\nDate: soon\nContent-Type: text/html\n\n<p>Rest.<p>Wait.")
    store.import_files(write("in/c.eml", "\nutt01 sow\nutt02 reap\n").parent)
    found = rows(store, "select metadata from documents order by source")
    assert [json.loads(metadata or "{}") for (metadata,) in found] == [
        {
            "subject": "Fèves in May",
            "from": "Zoé <z@example.org>",
            "date": "2031-05-01T09:30:00+02:00",
        },
        {"from": "<", "date": "soon"},
        {},
    ]


@pytest.mark.parametrize("form", ["srt", "vtt"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: re.sub(r"(?m)^(?=.)", "\u200f", text),
        lambda text: re.sub(r"(?m)^.+", "\u202b\\g<0>\u202c", text),
        lambda text: re.sub(r"(?m)^(\d|id)\n", "", text),
        str.rstrip,
    ],
    ids=["CR CR LF", "CR", "mark", "embedding", "unnumbered", "no last newline"],
)
def test_subtitles_are_the_same_however_they_were_saved(texts_of, form, saved):
    cues = ["<i>We sow at\n6:15 sharp.</i>\n<i>Come.</i>", "It was in\n1984", "- Not in\n1985"]
    assert texts_of(f"a.{form}", saved(subtitles(form, cues))) == [
        "We sow at 6:15 sharp. Come.",
        "It was in 1984",
        "Not in 1985",
    ]


@pytest.mark.parametrize(
    "words", ["ID UPOS FORM\n1\tX\tSow\n\n1\tX\tReap", "UPOS FORM\n\nX\tSow\n\nX\tReap"]
)
def test_the_columns_of_conllu_plus_hold_for_the_whole_file(texts_of, words):
    for name, start in [("a.conllu", "# global.columns = "), ("a.conllup", "#\xa0global.columns=")]:
        assert list(filter(None, texts_of(name, start + words))) == ["Sow", "Reap"]


@pytest.mark.parametrize(("columns", "rest"), [("FORM UPOS", "\tX"), ("FORM", "")])
@pytest.mark.slow
def test_a_word_of_conllu_plus_may_begin_with_a_hash(texts_of, columns, rest):
    words = "".join(f"{word}{rest}\n" for word in ["#beans", "at", "#", "4"])
    content = f"# global.columns = {columns}\n# newpar\n#sent_id=1\n{words}"
    assert texts_of("a.conllup", content) == ["#beans at # 4"]


def multipart(kind, *parts):
    inner = "".join(f"--{kind}\nContent-Type: {part}\n" for part in parts)
    return f"multipart/{kind}; boundary={kind}\n\n{inner}--{kind}--"


SOW, REAP, PICTURE = "text/plain\n\nSow.", "text/html\n\n<p>Reap.", "image/png\n\nAAAA"
FLOWED = "text/plain; format=Flowed"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (multipart("mixed", SOW, PICTURE, REAP, SOW), ["Sow.", "Reap.", "Sow."]),
        (multipart("mixed", multipart("alternative", REAP, SOW), REAP), ["Sow.", "Reap."]),
        (multipart("alternative", "text/plain\n\n ", multipart("related", REAP, SOW)), ["Reap."]),
        (f"{FLOWED}; DelSp=Yes\n\nSow be \nans  \nnow.\n-- \nAl", ["Sow beans now.", "--", "Al"]),
        (f"{FLOWED}\n\n> Sow \n> it \nNo, \n From May.", ["> Sow it", "No, From May."]),
    ],
    ids=range(5),
)
@pytest.mark.slow
def test_a_mail_gives_all_the_text_that_its_reader_sees(texts_of, body, expected):
    found = texts_of("a.eml", f"Content-Type: {body}\n")
    assert [text.strip() for text in found if text] == expected
