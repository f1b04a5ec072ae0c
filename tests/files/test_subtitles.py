"""SRT and WebVTT give what is said, in whole sentences."""

import re

import pytest

pytestmark = pytest.mark.every_case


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
