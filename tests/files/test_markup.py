"""HTML and Markdown give the text that a reader sees."""

import gzip

import pytest

import lmdb_sql
from lmdb_sql.files import markdown

pytestmark = pytest.mark.every_case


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
