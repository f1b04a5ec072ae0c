import pytest

import lmdb_sql


@pytest.fixture(scope="module")
def model():
    with lmdb_sql.connect() as store:
        store.import_texts(
            ["the tide is out", "EBB AND FLOW", "潮 水 退 了", "q z x"], tokenizer="whitespace"
        )
        yield store.train(order=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("THE TIDE IS OUT", "lower case"),
        ("ebb\nand\nflow", "upper case"),
        ("▁the ▁ti de ▁is", "sub-word pieces"),
        ("th@@ e ti@@ de", "sub-word pieces"),
        ("潮水 退了 潮水退了", "a space after each character"),
        ("qz xq zzx", "another language"),
        ("la marée is basse", "another language"),
    ],
)
def test_the_notice_names_the_likely_cause(model, caplog, text, cause):
    model.score(text)
    model.perplexity([text, "", None])
    first, second = caplog.messages
    assert first == second
    assert cause in first


def test_a_rare_word_or_a_minority_gets_no_notice(model, caplog):
    model.score("Queequeg")
    model.score("the white whale", eos=False)
    model.score_many(["the tide is out", "la marée est basse", "", None])
    model.perplexity(["the tide is out", "la marée est basse"])
    assert caplog.messages == []


def test_many_batches_get_one_notice(model, caplog, monkeypatch, write):
    monkeypatch.setattr("lmdb_sql.text.batches.BATCH_TOKENS", 1)
    file = write("loud.txt", "the tide\n" + "THE TIDE IS OUT\n" * 3)
    assert len(list(model.score_files(file))) == 4
    [message] = caplog.messages
    assert message.startswith("12 of the 14 words")
    assert "lower case" in message
