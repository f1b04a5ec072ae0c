"""These cases also pin the tokenizers: a released one never changes how it splits."""

import pytest
from helpers import rows, sentences

import lmdb_sql


@pytest.fixture(scope="module")
def split():
    with lmdb_sql.connect() as store:

        def run(tokenizer, text, macro="sentences"):
            [(found,)] = rows(store, f"select _lmdb_{tokenizer}.{macro}(?)", [text])
            return " | ".join(map(" ".join, found))

        yield run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop, it’s 3.14!", "don't stop , it's 3.14 !"),
        ("Mr. J. Smith of the U.S. left. Go.", "mr. j. smith of the u.s. left . | go ."),
        ("See example.com, e.g. today.", "see example.com , e.g. today ."),
        ("'Oh dear!' she said.", "' oh dear ! ' | she said ."),
        ('He left. "Why?" “So.”', 'he left . | " why ? " | " so . "'),
        ("' oh ! ' ) she . . . said ? !", "' oh ! ' ) | she . . . | said ? !"),
        ("So do I. I DON'T. The end.Next", "so do i . | i don't . | the end . | next"),
        ("It cost $1,000.50 (or .5%).", "it cost $ 1,000.50 ( or .5 % ) ."),
        ("Wait... what?! well-known _it_", "wait . . . | what ? ! | well - known _ it _"),
        ("one\ntwo\r\n\r\nthree\rfour", "one | two | three | four"),
        ("Cafe\u0301\u00a0au\u200blait co\u00adop a\0b", "café au lait coop a b"),
        ("« Oui. » Non.", "« oui . » | non ."),
        ("„Ja.“ Nein.", '" ja . " | nein .'),
        ("Привет, т.е. мир. Да", "привет , т.е. мир . | да"),
        ("नमस्ते दुनिया। ठीक है", "नमस्ते दुनिया । | ठीक है"),
        ("هل أنت؟ نعم", "هل أنت ؟ | نعم"),
        ("می\u200cخواهم 한국어 문장", "می\u200cخواهم 한국어 문장"),
        ("你好。“再见！”ABC漢", '你 好 。 | " 再 见 ！ " | abc 漢'),
        ("「コーヒーです。」はい", "「 コ ー ヒ ー で す 。 」 | は い"),
        ("ok👍🏽👨\u200d👩\u200d👧🇫🇷", "ok 👍🏽 👨\u200d👩\u200d👧 🇫🇷"),
        ("a <s> b", "a < s > b"),
        (" \n\t", ""),
    ],
)
def test_words(split, text, expected):
    assert split("words_lower", text) == expected


def test_words_can_keep_case(split):
    assert split("words", "Mr. O’Neil") == "Mr. O'Neil"


def test_whitespace_changes_nothing(split):
    assert split("whitespace", " A,\tb.  e\u0301\u00a0x \r\n\nd") == "A, b. e\u0301\u00a0x | d"


def test_chars(split):
    assert split("chars", "Hi  e\u0301.\n \nx") == "H i ▁ é . | x"


@pytest.mark.parametrize("tokenizer", ["words_lower", "whitespace", "chars"])
def test_a_context_has_markers_under_every_tokenizer(split, tokenizer):
    assert split(tokenizer, "<s> a </s>", "marked_sentences") == "<s> a </s>"
    assert split(tokenizer, "<unk>", "marked_sentences") == "<unk>"


def test_markers_in_tokenised_text(store, caplog):
    store.import_texts(["<s> a <unk> </s>\nb <s> c </s> d\n<s> </s>"], tokenizer="whitespace")
    assert sentences(store) == ["a <unk>", "b <unk> c <unk> d"]
    assert "2 markers" in caplog.text
    assert store.train(order=1, smoothing="mle").prob("unseen") == 3 / 9


def test_a_corpus_keeps_its_tokenizer(store):
    store.import_texts(["A b."], keep_case=True)
    store.import_texts(["Go."])
    assert sentences(store) == ["A b .", "Go ."]
    for other in [{"tokenizer": "chars"}, {"keep_case": False}]:
        with pytest.raises(lmdb_sql.UsageError, match="--keep-case"):
            store.import_texts(["D"], **other)
