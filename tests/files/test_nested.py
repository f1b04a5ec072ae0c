import json

import pyarrow as pa
import pytest
from helpers import rows, sentences

import lmdb_sql

pytestmark = pytest.mark.every_case

OPENAI = [
    {
        "role": "user",
        "content": [{"type": "text", "text": "when"}, {"type": "image_url", "image_url": {}}],
    },
    {"role": "assistant", "tool_calls": [{"type": "function"}]},
    {"role": "assistant", "content": None},
    {"role": "assistant", "content": "in may"},
]
SHAREGPT = [{"from": "human", "value": "when"}, {"from": "gpt", "value": "in may"}]


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
@pytest.mark.parametrize(
    ("record", "path"),
    [
        ({"id": 1, "messages": OPENAI}, None),
        ({"messages": OPENAI}, "messages"),
        ({"messages": OPENAI}, "Messages.content"),
        ({"conversations": SHAREGPT}, None),
        (SHAREGPT, None),
        ({"chosen": SHAREGPT, "rejected": OPENAI[3:]}, "chosen"),
        ({"a": [{"b": {"c": ["when"]}}, {}, {"b": {"c": "in may"}}]}, "a.b.c"),
        ({"a.b": "when\n\nin may", "a": {"b": "no"}}, "a.b"),
    ],
)
def test_each_message_is_a_paragraph(texts_of, suffix, record, path):
    found = texts_of(f"a.{suffix}", json.dumps(record), text_column=path, lines="wrapped")
    assert "\n".join(found) == "when\nin may"


def test_chats_of_both_forms_in_one_file(store, write):
    records = [{"messages": OPENAI}, {"conversations": SHAREGPT}, {"messages": []}]
    store.import_files(write("a.jsonl", "\n".join(map(json.dumps, records))))
    assert sentences(store) == ["when", "in may"] * 2


def test_a_column_called_text_wins_over_a_chat(texts_of):
    records = [{"from": "Oda", "value": 3, "text": "sow"}, {"messages": OPENAI}]
    assert texts_of("a.json", json.dumps({"data": records})) == ["sow", None]


@pytest.mark.slow
def test_what_stands_beside_the_text_is_metadata(store):
    table = pa.Table.from_pylist([{"id": 7, "post": {"body": "sow", "year": 2031}}])
    store.import_table(table, text_column="post.body")
    assert sentences(store) == ["sow"]
    [(metadata,)] = rows(store, "select metadata from documents")
    assert json.loads(metadata) == {"id": 7, "post": {"year": 2031}}


@pytest.mark.parametrize(
    ("record", "path", "message"),
    [
        ({"post": {"body": "a"}}, "post.text", "no column called 'post.text'.*'post.body'"),
        ({"id": 1, "post": {"body": "a"}}, None, "'post.body'"),
        ({"post": {"body": {"en": "a"}}}, "post.body", "dict"),
        ({"chosen": SHAREGPT, "rejected": SHAREGPT}, None, "'chosen.value'"),
    ],
)
def test_a_wrong_path_is_refused_with_the_right_ones(texts_of, record, path, message):
    with pytest.raises(lmdb_sql.InputError, match=message):
        texts_of("a.jsonl", json.dumps(record), text_column=path)
