import gzip
import json
import textwrap

import pyarrow as pa
import pytest
from helpers import sentences

import lmdb_sql
from lmdb_sql.files.wrapping import Unwrapper

pytestmark = pytest.mark.every_case

FIRST = (
    "The seedlings came through the frost better than we had feared, and most of them can go into "
    "the long bed next week. Please bring gloves if you have any, because the shed has only two "
    "pairs left and both of them have holes."
)
SECOND = "We will start at nine and should be done well before the rain that is promised for noon."
CHINESE = (
    "今年春天来得特别早，院子里的桃树在二月底就已经开满了花。邻居们每天傍晚都聚在树下喝茶聊天，"
    "孩子们则在旁边的空地上追逐玩耍。到了周末，大家还会一起动手把菜园里的杂草清理干净。"
)
NOT_PROSE = {
    "log": [
        f"Mar  3 04:0{n}:11 gate sshd: the session of user {n} was closed by the peer"
        for n in range(9)
    ]
    + ["Mar  3 04:10:00 gate sshd: stopped."],
    "log without times": [
        f"copied part {n} of the archive to the second disk without a fault" for n in range(5)
    ]
    + ["copied all."],
    "verse": [
        "The heron stands all morning in the shallows of the silver bay",
        "And watches every ripple that the turning tide has sent his way",
        "Until the sun is over him and all the little fish have fled",
        "And then he lifts his heavy wings and rows the air to bed.",
    ],
    "free verse": [
        "the kettle has begun to sing",
        "and no one comes",
        "to lift it from the flame",
        "not yet.",
    ],
    "Chinese verse": ["春风吹过小桥东边柳树成行绿，", "细雨飘来老屋门前桃花满地红。"] * 3,
    "list": [
        "- two bags of compost for the long bed beside the southern wall",
        "- a roll of netting to keep the pigeons off the young cabbages",
        "- string.",
    ],
    "transcript": [
        "so i was thinking we could move the beans over to the other side",
        "yeah but then they would be in the shade for most of the morning",
        "well maybe we should ask the people who had the plot last year",
    ],
    "dialogue": [
        "Ann: so I was thinking we could move the beans to the other side",
        "Bob: yeah but then they would be in the shade all of the morning",
        "Ann: true.",
    ],
}


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [60, 72, 90])
def test_a_short_mail_is_joined_but_not_its_greeting(texts_of, gap, width):
    parts = ["Dear gardeners,", textwrap.fill(FIRST, width), "Best,\nOda"]
    assert texts_of("a.txt", gap.join(parts)) == ["Dear gardeners,", FIRST, "Best,", "Oda"]


@pytest.mark.parametrize("kind", NOT_PROSE)
def test_what_is_not_prose_stays_apart_alone_and_amid_prose(texts_of, kind):
    lines = NOT_PROSE[kind]
    assert texts_of("a.txt", "\n".join(lines)) == lines
    parts = [textwrap.fill(FIRST, 66), "\n".join(lines), textwrap.fill(SECOND, 66)]
    assert texts_of("a.txt", "\n\n".join(parts)) == [FIRST, *lines, SECOND]


def test_one_long_line_does_not_move_the_margin(texts_of):
    wrapped = textwrap.fill(FIRST, 60).replace(
        "gloves", "gloves, rakes, a ball of string and a hoe"
    )
    assert texts_of("a.txt", wrapped) == [wrapped.replace("\n", " ")]


def test_an_item_of_a_list_may_be_wrapped(texts_of):
    items = [f"1. {FIRST}", f"2. {SECOND}"]
    wrapped = [textwrap.fill(item, 70, subsequent_indent="   ") for item in items]
    assert texts_of("a.txt", "\n".join(wrapped)) == items


@pytest.mark.parametrize("width", [20, 36])
def test_chinese_is_joined_without_spaces(texts_of, width):
    assert texts_of("a.txt", textwrap.fill(CHINESE, width)) == [CHINESE]


@pytest.mark.parametrize(("chapters", "gap"), [(40, "\n"), (40, "\n\n"), (7000, "\n\n")])
def test_a_book_may_open_with_its_contents(texts_of, chapters, gap):
    contents = [f"Chapter {number}. The Garden" for number in range(chapters)]
    book = gap.join(["\n".join(contents), *[textwrap.fill(FIRST, 64)] * 30])
    assert [text for text in texts_of("a.txt", book) if text] == contents + [FIRST] * 30


def test_a_paragraph_may_span_windows(texts_of):
    paragraph = " ".join([FIRST] * 2500)
    assert texts_of("a.txt", textwrap.fill(paragraph, 70)) == [paragraph]


def test_each_cell_is_examined_by_itself(texts_of):
    verse = "\n".join(NOT_PROSE["verse"])
    cells = [textwrap.fill(SECOND, 70).replace("\n", "\r\n"), verse, None]
    table = "\n".join(map(json.dumps, cells))
    assert texts_of("a.jsonl", table) == [SECOND, verse, None]
    assert texts_of("a.jsonl", table, lines="unwrapped") == cells
    assert texts_of("a.jsonl", table, lines="wrapped") == [SECOND, verse.replace("\n", " "), None]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 1),
        ({"lines": "unwrapped"}, 2),
        ({"tokenizer": "whitespace"}, 2),
        ({"tokenizer": "whitespace", "lines": "wrapped"}, 1),
    ],
)
def test_strings_and_frames_take_lines(store, options, expected):
    text = textwrap.fill(SECOND, 70)
    assert store.import_texts([text], **options).sentences == expected
    assert store.import_table(pa.table({"text": [text]}), **options).sentences == expected
    assert len(sentences(store)) == 2 * expected


def test_an_unknown_mode_is_refused(store):
    with pytest.raises(lmdb_sql.UsageError, match="auto, wrapped, unwrapped"):
        store.import_texts("a", lines="yes")


def test_real_speeches_come_back_from_wrapping_and_sentences_are_left_alone(shared):
    def texts(name):
        with gzip.open(shared / "data" / name) as file:
            return [json.loads(line)["text"] for line in file]

    unwrap = Unwrapper("auto", "").text
    lines = (line for speech in texts("prose/inaugural.jsonl.gz") for line in speech.split("\n"))
    paragraphs = [" ".join(line.split()) for line in lines if len(line) > 72]
    wrapped = (textwrap.fill(one, 72, break_on_hyphens=False) for one in paragraphs)
    assert sum("\n" not in unwrap(one) for one in wrapped) > 0.95 * len(paragraphs)
    reviews = texts("labelled/polarity.test.jsonl.gz")
    cells = ["\n".join(reviews[start : start + 4]) for start in range(0, len(reviews), 4)]
    assert list(map(unwrap, cells)) == cells
