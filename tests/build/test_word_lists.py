import pytest
from helpers import rows

import lmdb_sql
from lmdb_sql.build.word_lists import vocabulary_in

SYMBOLS = "<eps> 0\n!SIL 1\n<UNK> 2\n#TAG 3\n12\t4\nOWL 5 \r\n#0 6\n#1 7\n<s> 8\n</s> 9\n\n"


def test_a_symbol_table_gives_its_words_alone(store, write):
    store.import_texts(["OWL <UNK> HOOT"], tokenizer="whitespace")
    store.train(order=1, smoothing="add-k", vocab_file=write("words.txt", SYMBOLS))
    found = dict(rows(store, "select word, 10 ** log10_prob from lm_main.ngrams"))
    assert found.keys() == {"!SIL", "#TAG", "12", "OWL", "<s>", "</s>", "<unk>"}
    assert found["<unk>"] == pytest.approx((2 + 1) / (4 + 6))


def test_a_plain_list_is_taken_exactly(write):
    assert vocabulary_in(str(write("words.txt", "<eps>\n#0\n<UNK>\n"))) == ["<eps>", "#0", "<UNK>"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("owl\nwindows 95\n", "Line 2 .* not one word"),
        ("OWL AW1 L\n", "Line 1 .* not one word"),
        ("<eps> 0\n\nowl\n", "Line 3 .* not a word and its id"),
        ("the 9\nowl 1\nhoot 1\n", "Lines 2 and 3 .* a count"),
        ("<eps> 0\n#0 1\n", "no words"),
        (" \n", "no words"),
        ("café".encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(lmdb_sql.InputError, match=message):
        vocabulary_in(str(write("words.txt", content)))
