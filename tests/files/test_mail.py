"""A mail gives its body, and some of its headers as fields."""

import json
from email.message import EmailMessage

import pytest
from helpers import rows

import lmdb_sql

pytestmark = pytest.mark.every_case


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
