import json
import pickle

import pytest
from helpers import rows, sentences

import lmdb_sql

TEXTS = ["We sat on the bank.", "We sat on the <s> bench.\nNaïve café!"]


@pytest.fixture
def tokenizer_file(tmp_path):
    words = [
        "We",
        "▁sat",
        "▁on",
        "▁the",
        "▁bank.",
        "▁<s>",
        "▁bench.",
        "Naïve",
        "▁café!",
        "<s>",
        "?",
    ]
    definition = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"},
        "decoder": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"},
        "model": {
            "type": "WordLevel",
            "vocab": {word: place for place, word in enumerate(words)},
            "unk_token": "?",
        },
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(definition))
    return tmp_path / "tokenizer.json"


def test_the_tokenizer_lives_in_the_store(path, tokenizer_file):
    with lmdb_sql.connect(path) as store:
        store.import_texts(TEXTS[:1], tokenizer=f"hf:{tokenizer_file}")
        tokenizer_file.unlink()
        store.import_texts(TEXTS[1:])
        store.train(order=4, smoothing="mle")
    with lmdb_sql.connect(path, read_only=True) as store:
        model = store.model()
        assert sentences(store)[0] == "We ▁sat ▁on ▁the ▁bank."
        assert store.count("<s> We sat") == 2
        assert model.prob(" bank.", " sat on the") == model.prob("▁bank.", " sat on the") == 0.5
        assert model.generate("Naïve", seed=1) == "Naïve café!"

        pieces = sentences(store)[0].split()
        assert rows(store, "select lm_main.score(?)", [pieces]) == [(model.score(TEXTS[0]),)]
        assert rows(store, "select word from lm_main.next_words(['We'])") == [("▁sat",)]
        with pytest.raises(lmdb_sql.QueryError, match="list of pieces"):
            store.sql("select lm_main.score('We sat')")


@pytest.mark.slow
def test_the_tokenizers_own_unknown_piece_is_unknown(store, tokenizer_file, caplog):
    store.import_texts(["We sat on the moon"], tokenizer=f"hf:{tokenizer_file}")
    model = store.train()
    assert [factor.word for factor in model.explain("We sat down") if factor.is_oov] == ["<unk>"]
    assert model.prob_many(["?"])[0].is_oov
    assert (store.count(" sun"), "cannot spell" in caplog.text) == (1, True)


@pytest.mark.slow
def test_a_word_is_the_piece_that_begins_one(store, tokenizer_file):
    definition = json.loads(tokenizer_file.read_text())
    definition["model"]["vocab"] |= {"the": 11, "▁*": 12}
    tokenizer_file.write_text(json.dumps(definition))
    store.import_texts(["the sat on the the * the"], tokenizer=f"hf:{tokenizer_file}")
    answers = store.train(order=1, smoothing="mle").prob_many(["the", "##the"])
    assert [(one.word, one.prob * 8) for one in answers] == [("▁the", 3), ("the", 1)]
    assert (store.count(" the *"), store.count(r" the \*")) == (2, 1)


def test_a_missing_tokenizer_is_named(store, tmp_path):
    with pytest.raises(lmdb_sql.UsageError, match="Cannot load the tokenizer"):
        store.import_texts(TEXTS, tokenizer=f"hf:{tmp_path}/none.json")


def test_gpt2(shared, store):
    store.import_files(
        shared / "data/prose/carroll-alice.txt", tokenizer="hf:openai-community/gpt2"
    )
    model = store.train()
    assert model.next_words("said the Mock", 1)[0].word == "ĠTurtle"
    assert model.generate("said the Mock", temperature=0).startswith("said the Mock Turtle")


def test_a_sentencepiece_model(cli, path, tmp_path, write):
    import sentencepiece

    lines = [
        f"We sat on the {word}, and the ship sailed far out to sea." for word in ("bank", "bench")
    ]
    prefix = tmp_path / "pieces"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines * 9),
        model_prefix=prefix,
        vocab_size=28,
        minloglevel=2,
        num_threads=1,
    )
    file = prefix.with_suffix(".model")
    library, name = sentencepiece.SentencePieceProcessor(str(file)), f"sp:{file}"
    cli("import", path, write("text.txt", "\n".join(lines)), "--tokenizer", name)
    cli("train", path)
    cli("export-arpa", path, tmp_path / "model.arpa")
    cli("import-arpa", path, tmp_path / "model.arpa", "--model", "read", "--tokenizer", name)
    file.write_text("no model")
    error = cli.error("import", path, "-", "--corpus", "new", "--tokenizer", name, stdin="a")
    assert "as a SentencePiece model" in error
    with lmdb_sql.connect(path) as store:
        assert sentences(store) == [" ".join(library.encode(line, out_type=str)) for line in lines]
        model = pickle.loads(pickle.dumps(store.model("read").load()))
        assert model.score("We sat 我") == pytest.approx(store.model("main").score("We sat 我"))
        assert model.tokenize("我")[0][-1] == "我"
        [row] = lmdb_sql.jobs.Filter(model, max_oov=0.8).judge(["我们" * 10]).to_pylist()
        assert (row["oov"], row["reason"]) == (1, "max_oov")
        assert row["adjusted_perplexity"] > 20_000
        assert model.detokenize(model.tokenize(lines[0])[0]) == lines[0]
        [found] = lmdb_sql.jobs.overlap(
            store, ["We sat on the bank and the ship sailed"]
        ).to_pylist()
        assert (found["tokens"], found["share"]) == (9, 1)
