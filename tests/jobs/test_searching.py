"""On random corpora, the searches and statistics equal plain oracles, in Python and in SQL."""

import math
import random
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import pyarrow as pa
import pytest
from helpers import random_corpus, rows
from pytest import approx

import lmdb_sql
from lmdb_sql import jobs

MARKERS = {"<s>", "</s>", "<unk>"}


@pytest.fixture(scope="module", params=[(1, 30), (2, 3)], ids=str)
def case(request):
    seed, vocabulary = request.param
    sentences = random_corpus(seed, size=120, vocabulary=vocabulary)
    sentences[5].insert(1, "<unk>")
    documents = [sentences[at : at + 6] for at in range(0, 120, 6)] + [sentences[:6]]
    texts = ["\n".join(map(" ".join, document)) for document in documents]
    table = pa.table({"text": texts, "year": [8 + at % 3 for at in range(len(texts))]})
    other = random_corpus(9, vocabulary=12)
    with lmdb_sql.connect() as store:
        store.import_table(table, corpus="main", tokenizer="whitespace")
        store.import_texts(map(" ".join, other), corpus="other", tokenizer="whitespace")
        store.import_texts(["Another tokenizer."], corpus="prose")
        marked = [
            (number, ["<s>", *words, "</s>"])
            for number, document in enumerate(documents, 1)
            for words in document
        ]
        yield SimpleNamespace(
            store=store, documents=documents, marked=marked, other=other, rng=random.Random(seed)
        )


def tuples(table, *columns):
    return list(zip(*table.select(columns).to_pydict().values(), strict=True))


def stretch(case, longest):
    _, words = case.rng.choice(case.marked)
    start = case.rng.randrange(len(words))
    return words[start : start + case.rng.randint(1, longest)]


def hits(case, phrase):
    for number, words in case.marked:
        for at in range(len(words) - len(phrase) + 1):
            found = words[at : at + len(phrase)]
            pairs = zip(phrase, found, strict=True)
            if all(
                word not in ("<s>", "</s>") if asked == "*" else asked == word
                for asked, word in pairs
            ):
                parts = words[max(1, at - 2) : at], found, words[at + len(phrase) : -1][:2]
                yield *map(" ".join, parts), number, at


def test_find(case):
    phrases = [["w0", "*"], ["*", "<unk>"], ["<s>", "*", "*"], ["</s>", "<s>"], ["w0", "nowhere"]]
    for _ in range(20):
        first, *rest = stretch(case, 6)
        phrases.append([first, *("*" if case.rng.random() < 0.3 else word for word in rest)])
    for phrase in phrases:
        found = jobs.find(case.store, " ".join(phrase), width=2, corpus="main")
        columns = ["before", "match", "after", "document_id", "position"]
        assert tuples(found, *columns) == list(hits(case, phrase)), phrase
    assert case.store.sql("from find('MAIN', 'w0 *')") == jobs.find(
        case.store, "w0 *", corpus="main"
    )
    some = jobs.find(case.store, "w0", limit=1, corpus="main", where="source_row = 2")
    assert some["source_row"].to_pylist() == [2]
    with pytest.raises(lmdb_sql.Error, match="at least one word"):
        jobs.find(case.store, "* *", corpus="main")


def unbounded(case, context):
    for start in range(len(context) + 1):
        suffix = context[start:]
        counts = Counter(
            words[at]
            for _, words in case.marked
            for at in range(max(1, len(suffix)), len(words))
            if words[at - len(suffix) : at] == suffix
        )
        if total := counts.total():
            best = sorted((-count, word) for word, count in counts.items() if word != "<unk>")
            return [(word, -count / total, " ".join(suffix), total) for count, word in best[:4]]
    raise AssertionError("the empty suffix always occurs")


def test_next_unbounded(case):
    contexts = [[], ["<s>"], ["w0", "nowhere"], ["nowhere", "w1"], case.marked[5][1][:2]]
    for _ in range(12):
        known = [word for word in stretch(case, 12) if word not in ("<s>", "</s>")]
        contexts += [known, case.rng.choices(["w0", "w1", "w2"], k=9) + known]
    columns = ["word", "prob", "suffix", "suffix_count"]
    for place, context in enumerate(contexts):
        found = jobs.next_unbounded(case.store, " ".join(context), 4, corpus="main")
        assert tuples(found, *columns) == unbounded(case, context), context
        if place < 10:
            assert (
                case.store.sql("from next_unbounded('main', ?, k := 4)", [" ".join(context)])
                == found
            )
    assert len(jobs.next_unbounded(case.store, "w0 w0", prefix="x", corpus="main")) == 0


def g2(table):
    total = sum(map(sum, table))
    return 2 * sum(
        cell * math.log(cell * total / sum(row) / (table[0][place] + table[1][place]))
        for row in table
        for place, cell in enumerate(row)
        if cell
    )


def test_collocations(case):
    pairs = Counter(pair for _, words in case.marked for pair in pairwise(words[1:-1]))
    expected = {}
    for (first, second), count in pairs.items():
        left = sum(other for pair, other in pairs.items() if pair[0] == first)
        right = sum(other for pair, other in pairs.items() if pair[1] == second)
        pmi = math.log2(count * pairs.total() / left / right)
        table = [[count, left - count], [right - count, pairs.total() - left - right + count]]
        if count >= 2 and pmi > 0 and "<unk>" not in (first, second):
            expected[first, second] = approx((count, pmi, g2(table)))
    found = jobs.collocations(case.store, by="pmi", top=None, min_count=2, corpus="main")
    assert {row[:2]: row[2:] for row in tuples(found, *found.column_names)} == expected
    assert found["pmi"].to_pylist() == sorted(found["pmi"].to_pylist(), reverse=True)
    in_sql = case.store.sql("from collocations('main') limit 20")
    assert (
        in_sql["log_likelihood"] == jobs.collocations(case.store, corpus="main")["log_likelihood"]
    )


def keywords(sentences, others):
    here, there = (
        Counter(word for words in text for word in words) for text in (sentences, others)
    )
    found = []
    for word, count in here.items():
        table = [[count, here.total() - count], [there[word], there.total() - there[word]]]
        if count * there.total() > there[word] * here.total() and count > 1 and word != "<unk>":
            ratio = math.log2(count / here.total() / (there[word] or 0.5) * there.total())
            rates = 1e6 * count / here.total(), 1e6 * there[word] / there.total()
            found.append((-g2(table), word, count, there[word], *rates, ratio))
    return [(word, *map(approx, rest), approx(-g)) for g, word, *rest in sorted(found)]


def test_keywords(case):
    text = [words for document in case.documents for words in document]
    columns = ["word", "count", "reference_count", "per_million", "reference_per_million"]
    columns += ["log_ratio", "log_likelihood"]
    options = {"corpus": "main", "top": None, "min_count": 2}
    found = jobs.keywords(case.store, against="other", **options)
    assert tuples(found, *columns) == keywords(text, case.other)
    assert case.store.sql("from keywords('main', 'other', min_count := 2)") == found
    found = jobs.keywords(case.store, where="source_row <= 4", **options)
    assert tuples(found, *columns) == keywords(text[:24], text[24:])
    with pytest.raises(lmdb_sql.UsageError, match="different tokenizers"):
        jobs.keywords(case.store, against="prose", **options)
    with pytest.raises(lmdb_sql.QueryError, match="different tokenizers"):
        case.store.sql("from keywords('main', 'prose')")


def test_trend(case):
    expected = []
    for phrase in ["w1 w0", "nowhere", "w2 *"]:
        for offset in range(3):
            size = sum(
                len(words) - 2 for number, words in case.marked if (number - 1) % 3 == offset
            )
            count = sum((hit[3] - 1) % 3 == offset for hit in hits(case, phrase.split()))
            expected.append((phrase, str(8 + offset), count, size, approx(1e6 * count / size)))
    found = jobs.trend(case.store, ["w1 w0", "nowhere", "w2 *"], by="Year", corpus="main")
    assert tuples(found, "phrase", "year", "count", "tokens", "per_million") == expected
    assert rows(case.store, "from trend('main', ['w1 w0', 'nowhere', 'w2 *'], 'year')") == expected
    with pytest.raises(lmdb_sql.NotFoundError, match="They have: year"):
        jobs.trend(case.store, "w0", by="month", corpus="main")


@pytest.mark.slow
def test_characters_are_joined_again(store):
    store.import_texts(["the cat sat on the mat"], tokenizer="chars")
    assert tuples(jobs.find(store, "*at ", width=2), "before", "match", "after") == [
        ("e ", "cat ", "sa"),
        ("t ", "sat ", "on"),
    ]
    for exact, length in [(True, 18), (False, 4)]:
        found = jobs.overlap(store, ["a cat sat on the map"], exact=exact)
        assert found["longest_match"].to_pylist() == [length]


@pytest.mark.slow
def test_unbounded_gives_the_columns_of_next(store):
    store.import_texts(["a b c", "a b d", "x b c"])
    [row] = jobs.next_unbounded(store, "z a b", 1).to_pylist()
    assert (row["word"], row["log10_prob"], row["matched_order"]) == ("c", approx(-0.30103), 3)
