"""A corpus of prose keeps how its words were written."""

import random

import pytest
from helpers import rows

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.corpus import appending

TEXT = "“Don’t,” said Mr. McAdam (the U.S. envoy)—twice.  It cost $1,000.50!\n他说：“好。”"
PARTS = [*"aB.!?'’“”-( ) \t\u00a0\u3000\u200b\nΣİ漢👍", "Mr.", "The ", "e.g.", "x@y.org", "3.14"]


def documents(store):
    select = "select string_agg(form, '' order by token_id) from _lmdb.written('_lmdb.tokens')"
    found = rows(store, f"{select} where word_id > 2 group by document_id order by document_id")
    return [text.strip("\n \t\u00a0\u3000\u200b") for (text,) in found]


@pytest.mark.parametrize("tokenizer", ["words", "words-1"])
@pytest.mark.parametrize("keep_case", [False, True])
def test_the_forms_of_a_document_are_its_text(store, monkeypatch, tokenizer, keep_case):
    monkeypatch.setattr(appending, "BATCH_TOKENS", 0)
    rng = random.Random(0)
    texts = [f"a{''.join(rng.choices(PARTS, k=12))}a" for _ in range(500)]
    for part in ([TEXT, None, " "], texts):
        store.import_texts(part, tokenizer=tokenizer, keep_case=keep_case, lines="unwrapped")
    assert documents(store) == [TEXT, *texts]


@pytest.mark.slow
def test_a_capital_whose_small_form_is_shorter_costs_only_its_own_text_the_case(store):
    store.import_texts(["J\u030cam Tart", "Plum Pie"])
    assert documents(store) == ["\u01f0am tart", "Plum Pie"]


def test_find_shows_the_text_as_it_stood(store):
    store.import_texts([TEXT])
    for phrase, expected in [
        ("mr. mcadam", ("“Don’t,” said", "Mr. McAdam", "(the U.S. envoy)")),
        ("twice . it", ("the U.S. envoy)—", "twice.  It", "cost $1,000.50!")),
        ("好", ("他说：“", "好", "。”")),
    ]:
        found = jobs.find(store, phrase)
        assert tuple(found.to_pylist()[0].values())[:3] == expected
        assert store.sql("from find('main', ?)", [phrase]) == found


@pytest.mark.slow
def test_text_without_its_forms_gets_capitals_at_sentence_starts(store):
    store.import_texts(["Call me Ishmael."])
    store.sql("update _lmdb.tokens set form_id = null")
    store.import_texts(["Call me Ahab."])
    found = jobs.find(store, "me").select(["before", "after"]).to_pydict()
    assert found == {"before": ["Call", "Call"], "after": ["ishmael .", "Ahab."]}


@pytest.mark.slow
def test_removed_text_leaves_no_form_behind(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["A zygote.", "A ZYGOTE and Xylophones."])
        store.remove(corpus="main", where="source_row = 2")
        assert rows(store, "select trim(form) from _lmdb.forms order by all") == [
            ("\nA",),
            (".",),
            ("zygote",),
        ]
        assert all(check.ok for check in store.check())
        store.remove(corpus="main")
        assert rows(store, "from _lmdb.forms") == []
