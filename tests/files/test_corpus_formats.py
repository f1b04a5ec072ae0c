"""The formats of corpora and toolkits: CoNLL-U, Kaldi, fastText, counts and Project Gutenberg."""

import pytest
from helpers import rows, sentences

import lmdb_sql

pytestmark = pytest.mark.every_case

BOOK = """The Project Gutenberg eBook of Beans

*** START OF THE PROJECT GUTENBERG EBOOK BEANS, AND HOW
TO GROW THEM ***
Sow in May.
End of Project Gutenberg's Beans
*** END OF THE PROJECT GUTENBERG EBOOK BEANS ***
Terms of use.
"""


def conllu_words(*words):
    return "".join(f"{place}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for place, form, misc in words)


def test_a_treebank_gives_its_sentences(texts_of):
    stated = "# text = a = b\n# text_en = no\n" + conllu_words((1, "no", "_"))
    spelled = conllu_words(
        ("1-2", "Au", "_"), (1, "à", "_"), (2, "le", "_"), (2.1, "no", "_"),
        (3, "jardin", "SpaceAfter=No"), (4, ".", "_"),
    )  # fmt: skip
    assert texts_of("a.conllu", f"{stated}\n{spelled}") == ["a = b", "Au jardin."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", "Just prose.\n", "not SRT at line 1"),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000\na\n\n00:03 --> soon\nb\n",
            "not VTT at line 6",
        ),
        ("a.conllu", "\nJust prose.\n", "not CoNLL-U .* line 2"),
        ("a.conllu", "# global.columns = ID LEMMA\n1\tsow\n", "no FORM"),
        ("text", "a-1 SOW\na-2 REAP\n", "a-1.*`input_format='kaldi'`"),
        ("7-12.trans.txt", "7-12-0000 SOW\n7-12-0001 REAP\n", "`input_format='kaldi'`"),
        ("train.txt", "utt01 sow\nutt02 reap\n", "`input_format='kaldi'`.*`input_format='text'`"),
        ("2gm-0001", "sow beans\t41\nsow peas\t7\n", "counts of n-grams.*`input_format='text'`"),
        ("a.txt", "phrase\tcount\nsow beans\t4,100 \nsow peas\t7\n", "counts of n-grams"),
        ("v2", "sow_VERB\t1901\t4\t2\nsow_VERB\t1902\t9\t3\n", "counts of n-grams"),
        ("v3", "sow" + "\t1901,4,2" * 40 + "\nreap\t1902,9,3\n", "counts of n-grams"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\na\n\n2\n00:03 --> soon\nb", "SRT at line 6"),
        ("a.txt", "Fine beans.\t1\nBad peas.\t0\n", "^The lines .* a label.*`input_format='tsv'`"),
        ("a.txt", ("Sow them. " * 30 + "Reap.\t5\n") * 2, "^The lines .* a label"),
        ("a.txt", "sow\t9\nreap\t7\n", r"that was counted\. Only if the numbers are labels"),
        ("a.txt", "S01 Sow them.\nS02 Reap them.\n", "`input_format='kaldi'`"),
        ("a.counts", "sow\t2\nsow beans\t1\n", "counts of n-grams"),
        ("a.txt", "<s>\t2\nsow\t2\n", "counts of n-grams"),
        ("a.txt", BOOK + "Another text.\n" * 1000, "more after the end"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_is_refused_with_its_cause_but_can_be_read_as_it_is(texts_of, name, content, cause):
    with pytest.raises(lmdb_sql.InputError, match=cause):
        texts_of(name, content)
    assert texts_of(name, content, input_format="text") == content.splitlines()


def test_gutenbergs_boilerplate_is_left_out_of_each_book(texts_of, caplog):
    caplog.set_level("INFO")
    assert list(filter(None, texts_of("a.txt", BOOK * 2))) == ["Sow in May."] * 2
    assert "header and licence, 14 lines" in caplog.text


def test_gutenbergs_boilerplate_is_left_out_of_html(texts_of):
    page = BOOK.replace("HOW\n", "HOW ").replace("\n", "<p>")
    assert texts_of("a.HTM", page) == ["Sow in May."]


def test_kaldi_keeps_its_ids(store, write):
    store.import_files(write("text", "a-1 SOW  BEANS\n\na-2\tREAP \na-3\n"), input_format="kaldi")
    assert sentences(store) == ["sow beans", "reap"]
    found = rows(store, "select metadata->>'id', source_row from documents order by 2")
    assert found == [("a-1", 1), ("a-2", 3), ("a-3", 4)]


@pytest.mark.parametrize(
    "content",
    [
        "2031-05-01 sow\n2031-05-02 reap",
        "10 a\n11 b",
        "utt01 sow",
        "B12 is a vitamin.\nRX78 flies!\nA380 has landed.",
        "Beans\t2\nPeas\t3\nSow them in May.\nReap them in July.",
        "A line of fastText begins with __label__x and so on.\nSow.",
    ],
)
def test_text_that_only_resembles_ids_counts_or_labels_is_text(texts_of, content):
    assert texts_of("train.txt", content) == content.splitlines()


@pytest.mark.parametrize("input_format", [None, "fasttext"])
def test_fasttexts_labels_are_a_field(store, write, input_format):
    content = "__label__a Sow beans\n\nReap\t__label__b\n__label__a __label__b Rest\nWait\n"
    store.import_files(write("farm.train", content), input_format=input_format)
    assert sentences(store) == ["sow beans", "reap", "rest", "wait"]
    found = rows(store, "select metadata->>'label', source_row from documents order by 2")
    assert found == [("a", 1), ("b", 3), ('["a","b"]', 4), (None, 5)]


@pytest.mark.parametrize(
    "words", ["ID UPOS FORM\n1\tX\tSow\n\n1\tX\tReap", "UPOS FORM\n\nX\tSow\n\nX\tReap"]
)
def test_the_columns_of_conllu_plus_hold_for_the_whole_file(texts_of, words):
    for name, start in [("a.conllu", "# global.columns = "), ("a.conllup", "#\xa0global.columns=")]:
        assert list(filter(None, texts_of(name, start + words))) == ["Sow", "Reap"]


@pytest.mark.parametrize(("columns", "rest"), [("FORM UPOS", "\tX"), ("FORM", "")])
@pytest.mark.slow
def test_a_word_of_conllu_plus_may_begin_with_a_hash(texts_of, columns, rest):
    words = "".join(f"{word}{rest}\n" for word in ["#beans", "at", "#", "4"])
    content = f"# global.columns = {columns}\n# newpar\n#sent_id=1\n{words}"
    assert texts_of("a.conllup", content) == ["#beans at # 4"]
