"""Characters that a SentencePiece model lacks keep their spelling, as in `spm_encode`."""

import base64
import io
import json

import pytest
import sentencepiece
from helpers import rows

import lmdb_sql

ARPA = """\\data\\
ngram 1=6
ngram 2=1

\\1-grams:
-4\t<unk>\t0
-99\t<s>\t0
-1\t</s>\t0
-0.5\t▁\t0
-2\t742\t0
-1.5\ta\t0

\\2-grams:
-0.25\t▁ 742

\\end\\
"""


@pytest.fixture
def file(tmp_path):
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a cab", "bac a"]),
        model_writer=trained,
        model_type="char",
        normalization_rule_name="identity",
        minloglevel=2,
    )
    (tmp_path / "pieces.model").write_bytes(trained.getvalue())
    return tmp_path / "pieces.model"


def test_an_arpa_file_has_pieces_that_the_tokenizer_lacks(file, write):
    with lmdb_sql.connect() as store:
        store.import_arpa(write("m.arpa", ARPA), model="m", tokenizer=f"sp:{file}")
        model = store.model("m")
        # P(▁) P(742 | ▁) P(</s>), and the same with P(<unk>).
        assert model.score("742") == pytest.approx(-0.5 - 0.25 - 1)
        assert model.score("743") == pytest.approx(-0.5 - 4 - 1)
        assert model.prob("742") == model.prob("##742") == pytest.approx(0.01)
        assert model.detokenize(model.tokenize("a 742")[0]) == "a 742"
        # Only the 9 is unknown, at the floor of -5. There are five tokens with </s>.
        [row] = lmdb_sql.jobs.Filter(model, max_oov=0.8).judge(["742 9"]).to_pylist()
        assert row["adjusted_perplexity"] == pytest.approx(10 ** ((0.5 + 0.25 + 0.5 + 5 + 1) / 5))


@pytest.mark.slow
def test_a_piece_that_no_arpa_file_could_hold_is_unknown(file):
    with lmdb_sql.connect() as store:
        store.import_texts(["a7a<s>a7\t7"], tokenizer=f"sp:{file}")
        words = [word for (word,) in rows(store, "select word from tokens order by position")]
    assert words == ["▁", "a", "7", "a", "<unk>", "a", "<unk>"]


@pytest.mark.slow
def test_an_older_corpus_splits_as_it_did(file, monkeypatch):
    older = json.dumps({"sentencepiece": base64.b64encode(file.read_bytes()).decode()})
    with lmdb_sql.connect() as store:
        with monkeypatch.context() as patched:
            patched.setattr("lmdb_sql.corpus.definitions.download", lambda tokenizer: older)
            store.import_texts(["a7"], tokenizer=f"sp:{file}")
        store.import_texts(["a8"], tokenizer=f"sp:{file}")
        assert rows(store, "select word from tokens where position = 3") == [("<unk>",)] * 2
        assert store.train().tokenize("a9") == [["▁", "a", "<unk>"]]
