"""These cases also pin the tokenizers: a released one never changes how it splits."""

import random
from itertools import pairwise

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


CHANGED = {
    "' oh ! ' ) she . . . said ? !": "' oh ! ' ) she . . . | said ? !",
    "'Oh dear!' she said.": "' oh dear ! ' she said .",
    "So do I. I DON'T. The end.Next": "so do i . | i don't . | the end . next",
    "Wait... what?! well-known _it_": "wait . . . what ? ! well - known _ it _",
}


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
def test_words_1(split, text, expected):
    assert split("words_1_lower", text) == expected
    assert split("words_lower", text) == CHANGED.get(text, expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "On Feb. 9, see Fig. 2 and No. 4. No. Go.",
            "on feb . 9 , see fig . 2 and no . 4 . | no . | go .",
        ),
        (
            "Ito et al. (2001), pp. 3, say approx. ten.",
            "ito et al . ( 2001 ) , pp. 3 , say approx. ten .",
        ),
        ("I ate a fig. Then Jan. She left.", "i ate a fig . | then jan . | she left ."),
        ('"Halt!" she said. "Why?" He ran.', '" halt ! " she said . | " why ? " | he ran .'),
        ("Alas! poor man. hi! you", "alas ! poor man . | hi ! | you"),
        ("The U.S. It is an end.The cat", "the u.s. | it is an end . | the cat"),
        ("j. r. r. tolkien did.[2] So", "j. r. r. tolkien did . [ 2 ] | so"),
        ("(See http://a.io/B_(c)?d=1.) Go", "( see http://a.io/b_(c)?d=1 . ) | go"),
        ("Ask A.B+c@d-e.co.uk, www.x.it/y!", "ask a.b+c@d-e.co.uk , www.x.it/y !"),
        ("见https://a.cn/b。好", "见 https://a.cn/b 。 | 好"),
        ("a <unk> or <UNK>.", "a <unk> or <unk> ."),
        ("ΣΟΦΟΣ σοφος σοφοσ Σ", "σοφος σοφος σοφος σ"),
        ("４２．５ Ｋm ﬁne", "42.5 km fine"),
        ("a\U0001fae9b 🫱🏻\u200d🫲🏿", "a \U0001fae9 b 🫱🏻\u200d🫲🏿"),
    ],
)
def test_words(split, text, expected):
    assert split("words_lower", text) == expected


WORDS = "the The He a I J no fig et al mr etc www com http ph d x 7 1,000 .5 <unk> don't"
ODD = "ΟΔΟΣ σ ς é É я т İ ǰ 漢 ７ 👍 \u0301 \u200d :// @ / ..."
PARTS = [*WORDS.split(), *ODD.split(), *""".....!?,;'’"“()[]-—_*。\n""", *" " * 20]


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(1)
    return ["".join(rng.choices(PARTS, k=rng.randint(1, 14))) for _ in range(20_000)]


@pytest.fixture(scope="module")
def words_of():
    with lmdb_sql.connect() as store:
        query = "select flatten(_lmdb_words_lower.sentences(unnest)) as words from unnest(?)"
        yield lambda texts: store.sql(query, [list(texts)])["words"].to_pylist()


@pytest.mark.parametrize("recase", [str.upper, str.lower, str.title, str.swapcase])
def test_case_never_changes_the_words(texts, words_of, recase):
    texts = [text.replace("İ", "") for text in texts]  # Python's small İ is two characters.
    assert words_of(map(recase, texts)) == words_of(texts)


@pytest.mark.slow
def test_printed_words_are_the_same_words_again(texts, words_of):
    words = words_of(texts)
    assert words_of(map(" ".join, words)) == words


@pytest.mark.slow
def test_words_do_not_depend_on_their_neighbours(texts, words_of):
    words = words_of(texts)
    joined = words_of(map(" ".join, pairwise(texts)))
    assert joined == [first + second for first, second in pairwise(words)]


@pytest.mark.slow
def test_a_prefix_may_end_in_sigma(store):
    store.import_texts(["κόσμος κός"])
    assert {one.word for one in store.train().next_words(prefix="ΚΌΣ")} == {"κόσμος", "κός"}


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


@pytest.mark.slow
def test_a_corpus_keeps_its_tokenizer(store):
    store.import_texts(["A bee."], keep_case=True)
    store.import_texts(["Go."])
    assert sentences(store) == ["A bee .", "Go ."]
    for other in [{"tokenizer": "chars"}, {"keep_case": False}]:
        with pytest.raises(lmdb_sql.UsageError, match="`keep_case=True`"):
            store.import_texts(["D"], **other)
