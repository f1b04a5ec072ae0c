import json

import pytest

import lmdb_sql
from lmdb_sql.jobs.nbest import read_lists
from lmdb_sql.text.passages import ReadOptions

pytestmark = pytest.mark.every_case

TEXTS = [["tide, in", 'tied "in"'], ["ebb", ""]]
SCORES = [[-1.5, -2], [3, -4e-3]]
ORDER = [[0, -1], [0, -1]]


@pytest.fixture
def read(write):
    def read(name, content, list_size=None, **options):
        roles = [role for role in ("id", "score", "reference") if f"{role}_column" in options]
        columns = {role: options.pop(f"{role}_column") for role in roles}
        return read_lists(None, ReadOptions(**options), columns, list_size, write(name, content))

    return read


@pytest.mark.parametrize(
    ("name", "content", "size", "ids", "scores"),
    [
        (
            "moses.txt",
            '0 ||| tide, in ||| LM0= -9 ||| -1.5 ||| 0-0\n0 ||| tied "in"  ||| LM0= -7 ||| -2\r\n\n'
            "1|||ebb|||a=1|||3\n1 |||  ||| LM0= 0 ||| -4e-3",
            None,
            ["0", "1"],
            SCORES,
        ),
        ("short", 'a ||| tide, in\na ||| tied "in"\nb ||| ebb\nb |||', None, ["a", "b"], ORDER),
        ("text", 'a-b-2 tied "in"\na-b-1 tide, in\nc-1\tebb\nc-2', None, ["a-b", "c"], ORDER),
        (
            "kaldi.tsv",
            'id\ttext\tscore\na-1\ttide, in\t-1.5\nb-1\tebb\t3\na-2\ttied "in"\t-2\nb-2\t\t-.004',
            None,
            ["a", "b"],
            SCORES,
        ),
        ("beams.tsv", 'tide, in\t-1.5\ntied "in"\t-2\n\nebb\t3\n\t-4e-3\n', 2, ["1", "2"], SCORES),
        ("beams.csv", '"tide, in",-1.5\n"tied ""in""",-2\nebb, 3\n,-.004', 2, ["1", "2"], SCORES),
        ("beams.txt", 'tide, in\ntied "in"\nebb\n""', 2, ["1", "2"], ORDER),
        (
            "headed.csv",
            'score;Text\n-1.5;tide, in\n-2;"tied ""in"""\n3;ebb\n-.004;',
            2,
            ["1", "2"],
            SCORES,
        ),
        ("lists.json", json.dumps([{"input": texts} for texts in TEXTS]), None, ["1", "2"], ORDER),
    ],
    ids=range(9),
)
def test_layouts(read, name, content, size, ids, scores):
    found = [(one.id, one.texts, one.scores) for one in read(name, content, list_size=size)]
    assert found == list(zip(ids, TEXTS, scores, strict=True))


@pytest.mark.parametrize(
    "ids",
    [
        ["84-121123-0001", "84-121123-0002"],
        ["a-0", "a-1"],
        ["a-1", "a-3"],
        ["a-1", "a-2", "b-2"],
        ["a-1", "a-2", "b"],
        ["a-1", "a-2", "a-2"],
    ],
)
def test_other_ids_stay_apart(read, ids, caplog):
    lists = read("rows.csv", "id,text,score\n" + "".join(f"{key},ebb,0\n" for key in ids))
    assert [one.id for one in lists] == list(dict.fromkeys(ids))
    assert ("nothing to rank" in caplog.text) == (len(lists) == len(ids))


def test_a_speaker_s_utterances_stay_apart_by_their_references(read):
    assert len(read("rows.csv", "id,text,reference\nann-1,ebb,ebb\nann-2,flow,flow")) == 2


def test_other_numbers_can_be_declared_no_scores(read):
    [found] = read("rows.csv", "id,text,seconds\n1,ebb,2.5\n1,web,2.5", score_column="")
    assert found.scores == [0, -1]


@pytest.mark.parametrize(
    ("name", "content", "size", "message"),
    [
        ("beams.tsv", "ebb\t-1\nweb\t-2", None, "no header.*`list_size=`"),
        ("beams.tsv", "ebb\t-1\nweb\t-2\nflow\t-3", 2, "3 rows cannot make lists"),
        ("beams.tsv", "ebb\t-1\nweb", 2, "Line 2 .* not just a text and its score"),
        ("beams.tsv", "7\tebb\t-1", 1, "Line 1 .* needs a header"),
        ("beams.tsv", "-1\tebb", 1, "text first"),
        ("beams.txt", "ebb -1.5", 1, "Line 1 .* ends in -1.5"),
        ("beams.csv", "ebb;-1,5", 1, "decimal point"),
        ("beams.tsv", "ebb\t-1", 0, "`list_size=` must be"),
        ("rows.csv", "id,text\n1,ebb", 1, "Leave out `list_size=`"),
        ("moses", "0 ||| ebb ||| f ||| -1\n0 ||| web", None, "Line 2 .* 4 fields"),
        ("moses", "0 ||| ebb ||| LM0= -1", None, "row 1 is not a number"),
        ("prose.txt", "The tide is out.", None, "`input_format=`.*`list_size=`"),
        ("empty.txt", "\n", None, "no hypotheses"),
        ("lists.jsonl", '{"input": ["a"], "logp": [-1]}', None, "numbers in 'logp'"),
        ("lists.jsonl", '{"input": ["a"], "score": [1]}\n{"input": ["a"]}', None, "2 has no score"),
    ],
    ids=range(15),
)
def test_refusals(read, name, content, size, message):
    with pytest.raises(lmdb_sql.Error, match=message):
        read(name, content, list_size=size)
