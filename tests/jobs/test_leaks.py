"""`overlap` equals a plain oracle, in Python and in SQL, and sees through how a text is set."""

import html
import json
import textwrap
from random import Random

import pytest
from helpers import random_corpus
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.jobs.filter_exclusion import Exclusion
from lmdb_sql.text.loose_words import loose_words, repeated

ENTITIES = ["&amp;", "amp;", "&Eacute;", "&#39;", "&#X2019;", "&#146;", "&#0;", "&#xd800;", "&lt;"]
ENTITIES += ["&#9999999;", "&#x301;", "&nosuchname;", "&ccaron;", "&#129;"]


def tuples(table, *columns):
    return list(zip(*table.select(columns).to_pydict().values(), strict=True))


def parts(words, length):
    return [words[at : at + length] for at in range(len(words) - length + 1)]


def holders(documents, part):
    return [
        at
        for at, words in enumerate(documents, 1)
        if f" {' '.join(part)} " in f" {' '.join(words)} "
    ]


def evidence(items, words, n):
    """The item's n-grams, less those that owe too much to an instruction."""
    ngrams, different = parts(words, min(n, len(words))), sorted(set(map(tuple, items)))
    size = len(ngrams[0])
    if size < 8:
        return ngrams
    runs = [parts(list(other), min(n, len(other))) for other in different]
    sharers = [sum(ngram in others for others in runs) for ngram in ngrams]
    shared = {
        start + offset
        for start, count in enumerate(sharers)
        if count >= 10 or (count >= 3 and 2 * count >= len(different))
        for offset in range(size)
    }
    marked = " ".join("|" if at in shared else word for at, word in enumerate(words))
    if remainders := [part for part in map(str.split, marked.split("|")) if len(part) >= 8]:
        return [ngram for part in remainders for ngram in parts(part, min(n, len(part)))]
    own = [len(set(range(start, start + size)) - shared) for start in range(len(ngrams))]
    return [
        ngram
        for ngram, count, mine in zip(ngrams, sharers, own, strict=True)
        if (mine >= min(8, max(own)) if any(own) else count == min(sharers))
    ]


def overlap(documents, items, words, n):
    ngrams = evidence(items, words, n)
    share = sum(bool(holders(documents, ngram)) for ngram in ngrams) / len(ngrams)
    for length in range(len(words), 0, -1):
        if found := [
            number for part in parts(words, length) for number in holders(documents, part)
        ]:
            return approx(share), length, min(found)
    return 0, 0, None


def leaks(documents, items, n):
    first = {}
    for number, words in enumerate(items, 1):
        for ngram in evidence(items, words, n) if len(words) >= min(n, 8) else []:
            for document in holders(documents, ngram):
                first.setdefault(document, number)
    return sorted(first.items())


def dressed(rng, words):
    """The same words, with other case, punctuation, wrapping and markup."""
    forms = ["{}", "{}", "{}", "{},", "**{}**", "_{}_", "{}.", "“{}”", "`{}`", "({})", "- {}"]
    forms += [
        "[{}](https://example.org/a_b)",
        '<a href="/x">{}</a>',
        "{}&nbsp;",
        "[{}][12]",
        "[{}](https://example.org/a_(b))",
        "{} ____",
        "## {}",
    ]
    spelled = (rng.choice([str.upper, str.title, str])(word) for word in words)
    text = " ".join(rng.choice(forms).format(word).replace(" h", "\0h") for word in spelled)
    lines = textwrap.wrap(text, rng.randint(40, 90), break_on_hyphens=False, break_long_words=False)
    return "\n".join(lines).replace("\0", " ")


@pytest.fixture(scope="module", params=[(1, 30), (2, 3)], ids=str)
def case(request):
    seed, vocabulary = request.param
    rng, sentences = Random(seed), random_corpus(seed, size=120, vocabulary=vocabulary)
    split = [sentences[at : at + 6] for at in range(0, 120, 6)] + [sentences[:6]]
    documents = [[word for words in document for word in words] for document in split]
    items = [["nowhere"], documents[0], documents[2][-9:] + documents[3][:9], documents[4][3:12]]
    for document in rng.sample(documents, 10):
        start = rng.randrange(len(document) // 2)
        items.append(["w1", *document[start : start + 25], "nowhere", *document[:10]])
    with lmdb_sql.connect() as store:
        texts = ["\n".join(map(" ".join, document)) for document in split]
        store.import_texts(texts, corpus="plain", tokenizer="whitespace")
        yield store, documents, items + random_corpus(77, size=15)


@pytest.mark.parametrize("n", [1, 3, 13])
def test_exact_matches(case, n):
    store, documents, items = case
    texts = [*map(" ".join, items), "", None]
    found = jobs.overlap(store, texts, n, exact=True, corpus="plain")
    expected = [overlap(documents, items, words, n) for words in items] + [
        (None, 0, None),
        (None,) * 3,
    ]
    assert tuples(found, "share", "longest_match", "document_id") == expected
    query = (
        "with tokens as (select unnest(?) as word) from overlap('plain', 'tokens', 'word', ?, true)"
    )
    assert store.sql(query, [texts, n]).to_pylist() == found.to_pylist()
    found = jobs.overlap(store, texts, n, exact=True, documents=True, corpus="plain")
    assert tuples(found, "document_id", "item") == leaks(documents, items, n)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "chars"])
@pytest.mark.slow
def test_words_match_however_they_are_set(case, store, tokenizer):
    _, documents, items = case
    rng = Random(17)
    store.import_texts([dressed(rng, words) for words in documents], tokenizer=tokenizer)
    texts = [dressed(rng, words) for words in items]
    assert list(map(loose_words, texts)) == items
    found = jobs.overlap(store, texts)
    expected = [overlap(documents, items, words, 13) for words in items]
    assert tuples(found, "share", "longest_match", "document_id") == expected
    query = "with quiz as (select unnest(?) as text, 7 as id) from overlap('main', 'quiz', 'text')"
    assert store.sql(query, [texts]).to_pylist() == [row | {"id": 7} for row in found.to_pylist()]
    found = jobs.overlap(store, texts, documents=True)
    assert tuples(found, "document_id", "item") == leaks(documents, items, 13)


@pytest.mark.slow
def test_python_and_sql_find_the_same_words(store):
    assert loose_words(
        "Don’t pay $1,000—a <b>ΟΔΟΣ</b> to STRASSE/Straße, <!--ad--> if a < b; 我们 नमस्ते"
    ) == [
        *[
            "dont",
            "pay",
            "1000",
            "a",
            "οδοσ",
            "to",
            "strasse",
            "strasse",
            "if",
            "a",
            "b",
            "我",
            "们",
        ],
        "नमस्ते",
    ]
    rng, signs = (
        Random(5),
        [
            *"ab1 ,'<>/=[]()&;#_\n\0",
            "000",
            "É",
            "e\u0301",
            "İ",
            "か",
            "\xad",
            "🐋",
            *"เกาัក្ကင်",
            *ENTITIES,
        ],
    )
    texts = ["".join(rng.choices(signs[: rng.choice([19, 99])], k=30)) for _ in range(2000)]
    found = store.sql("select _lmdb.loose_words(unnest(?))", [texts])[0].to_pylist()
    assert found == list(map(loose_words, texts))


def excluded(items, rows, n=13):
    exclusion = Exclusion(items, n)
    return [at for at, row in enumerate(rows, 1) if exclusion.is_in(loose_words(row))]


def shares_in_sql(store, items, n=13):
    query = "with quiz as (select unnest(?) as text) from overlap('main', 'quiz', 'text', ?)"
    return store.sql(query, [items, n])["share"].to_pylist()


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "chars"])
@pytest.mark.parametrize("side", ["corpus", "items"])
@pytest.mark.slow
def test_entities_are_the_characters_that_they_stand_for(store, tokenizer, side):
    plain = [
        "Émile's naïve fiancé in Brno won't read Čapek & the sailors' logs",
        "Ida’s boat isn’t as long as Ben’s boat, so 3 < 4",
        "Otto's dog can't swim but Otto's cat can",
    ]
    escaped = [
        "<p>&Eacute;mile&apos;s na&iuml;ve fianc&#233; in Brno won&#x27;t read &Ccaron;apek &amp; "
        "the sailors&#39; logs</p>",
        "Ida&rsquo;s boat isn&#146;t as long as Ben&#X2019;s boat,&nbsp;so 3 &lt; 4",
        html.escape(html.escape(plain[2])),
    ]
    rows, items = (escaped, plain) if side == "corpus" else (plain, escaped)
    store.import_texts(rows, tokenizer=tokenizer)
    assert jobs.overlap(store, items)["share"].to_pylist() == shares_in_sql(store, items) == [1] * 3
    found = jobs.overlap(store, items, documents=True)
    assert found["document_id"].to_pylist() == excluded(items, rows) == [1, 2, 3]


@pytest.mark.parametrize("tokenizer", ["words", "chars"])
@pytest.mark.slow
def test_thai_leaks_and_repeats_but_a_common_phrase_does_neither(store, tokenizer):
    item = "นักเรียนคนหนึ่งเดินไปโรงเรียนวันละสามกิโลเมตรเขาเดินกี่กิโลเมตรในห้าวัน"
    rows = [f"โจทย์ข้อแรก{item[:21]} {item[21:]}จงตอบ", "เมื่อวานนักเรียนคนหนึ่งทำแก้วแตก"]
    store.import_texts(rows, tokenizer=tokenizer)
    assert jobs.overlap(store, [item])["share"].to_pylist() == shares_in_sql(store, [item]) == [1]
    found = jobs.overlap(store, [item], documents=True)
    assert found["document_id"].to_pylist() == excluded([item], rows) == [1]
    assert repeated(loose_words("ลดราคาทุกวัน" * 30)) > 0.9 > 0.1 > repeated(loose_words(item))


@pytest.mark.slow
def test_an_instruction_that_items_share_is_no_leak(store, caplog):
    instruction = "Answer the next question in one short sentence and give no reasons for it."
    questions = ["Why do owls hunt at night?", "How deep is the well behind the old mill road?"]
    items = [f"{instruction} {one}" for one in [*questions, "Who rang?"]]
    rows = [f"{instruction} Why is ice slippery?", items[1], items[2], instruction]
    store.import_texts(rows)
    assert excluded(items, rows) == [2, 3]
    assert jobs.overlap(store, items, documents=True)["document_id"].to_pylist() == [2, 3]
    assert caplog.text.count("such as an instruction, in 3 items") == 2
    assert jobs.overlap(store, items)["share"].to_pylist() == [0, 1, 1]
    assert shares_in_sql(store, items) == [0, 1, 1]
    assert excluded([items[0]] * 20, rows) == [1, 2, 3, 4]  # Copies of an item count once.


@pytest.mark.parametrize("form", ["{0} {1}", "{1} {0}"])
@pytest.mark.slow
def test_a_question_leaks_without_its_instruction(store, form):
    instruction = "Answer the next question in one short sentence and give no reasons for it."
    questions = [
        "Why do owls hunt at night and sleep by day?",
        "How deep is the well behind our mill?",
        "Who rang the bell of that chapel?",
    ]
    items = [form.format(instruction, one) for one in questions]
    rows = [f"{instruction} Question: {questions[0]}", *questions[1:], questions[0][:-5]]
    store.import_texts(rows)
    found = jobs.overlap(store, items, documents=True)
    assert found["document_id"].to_pylist() == excluded(items, rows) == [1, 2]
    shares = jobs.overlap(store, items)["share"].to_pylist()
    assert shares == shares_in_sql(store, items) == [1, 1, 0]


@pytest.mark.slow
def test_a_cluster_is_half_a_word(store):
    place = "กรุงเทพมหานครและปริมณฑล"
    items = [f"รถไฟฟ้าใน{place}มีทั้งหมดกี่สาย", f"Which of these rivers runs through {place}?"]
    items.append("วันนี้อากาศดีมาก")
    rows = [f"น้ำท่วม{place}", items[2], f"ถาม{items[0]}", items[1]]
    store.import_texts(rows[:2], corpus="clean")
    assert jobs.overlap(store, items[:2], corpus="clean")["share"].to_pylist() == [0, 0]
    store.import_texts(rows, corpus="main")
    found = jobs.overlap(store, items, documents=True, corpus="main")
    assert found["source_row"].to_pylist() == excluded(items, rows) == [3, 4]


@pytest.mark.slow
def test_python_and_sql_agree_on_words_mixed_with_clusters(store):
    rng = Random(8)

    def some(*lengths):
        return rng.choices([*"กขคงจฉชซ", "ab", "cd", "ef"], k=rng.choice(lengths))

    blocks = [some(30), some(24), []]
    items = [some(0, 4, 13) + rng.choice(blocks) + some(1, 9, 14, 30) for _ in range(40)]
    rows = [" ".join(words[rng.choice([0, 3, -14, -22]) :][:26]) for words in items * 3]
    # At n = 5, the runs of this item have 10 and 11 halves of a word.
    texts = [*map(" ".join, items), "ก w x y z ข v"]
    rows.append("ก w x y z ข")
    store.import_texts(rows, tokenizer="whitespace")
    for n in (5, 13):
        found = jobs.overlap(store, texts, n, documents=True)["document_id"].to_pylist()
        assert found == excluded(texts, rows, n)
    assert 0 < len(found) < len(rows)


@pytest.mark.parametrize("size", [4, 60])
@pytest.mark.slow
def test_items_made_from_templates(store, size):
    rng = Random(size)
    blocks = [[f"w{rng.randrange(99)}" for _ in range(length)] for length in (15, 14, 9, 5, 2)]

    def templated():
        own = [f"w{rng.randrange(99)}" for _ in range(rng.choice([0, 0, 3, 12]))]
        return [*rng.choice(blocks[:2]), *own, *rng.choice(blocks)]

    items = [blocks[0], *(templated() for _ in range(size))]
    documents = [templated() for _ in range(20)] + [words[3:] for words in items[1:4]]
    rows, texts = (list(map(" ".join, side)) for side in (documents, items))
    store.import_texts(rows, tokenizer="whitespace")
    for n in (8, 13, 20):
        expected = leaks(documents, items, n)
        found = jobs.overlap(store, texts, n, documents=True)
        assert tuples(found, "document_id", "item") == expected
        assert excluded(texts, rows, n) == [document for document, _ in expected]
        shares = [overlap(documents, items, words, n)[0] for words in items]
        assert shares_in_sql(store, texts, n) == shares


@pytest.mark.slow
def test_repetitive_text(store):
    rng = Random(3)

    def repetitive():
        motifs = rng.choices(["a", "a", "ab", "aab", "c"], k=4)
        return list("".join(motif * rng.randint(1, 12) for motif in motifs))

    documents, items = [repetitive() for _ in range(6)], [repetitive() for _ in range(30)]
    store.import_texts(map(" ".join, documents), tokenizer="whitespace")
    for n in (3, 8, 15):
        found = jobs.overlap(store, map(" ".join, items), n)
        expected = [overlap(documents, items, words, n) for words in items]
        assert tuples(found, "share", "longest_match", "document_id") == expected
    store.import_texts(["- " * 30_000], corpus="rule", tokenizer="whitespace")
    found = jobs.overlap(store, ["- " * 40_000], exact=True, corpus="rule")
    assert tuples(found, "share", "longest_match") == [(1, 30_000)]


def test_items_keep_their_columns_and_their_documents_can_be_removed(cli, path, write):
    leak = "one two three four five six seven eight"
    rows = [f"Zero, {leak}.", "Sign here: " + "_" * 30, f"**{leak.upper()}**"]
    cli("import", path, write("web.jsonl", "\n".join(map(json.dumps, rows))))
    items = [{"id": 5, "source": "quiz", "text": leak}, {"id": "b", "text": "Peru is " + "_" * 30}]
    quiz = write("quiz.jsonl", "\n".join(map(json.dumps, items)))
    found = cli.rows("overlap", path, quiz)
    assert [(row["id"], row["item_source"], row["share"]) for row in found] == [
        ("5", "quiz", 1),
        ("b", None, 0),
    ]
    listed = write("leaks.csv", cli("overlap", path, quiz, "--documents", "--format", "csv").stdout)
    where = f"document_id in (select document_id from '{listed}')"
    cli("remove", path, "--corpus", "main", "--where", where, "--allow-path", listed, "--yes")
    assert cli.rows("sql", path, "select source_row from documents") == [{"source_row": 2}]
