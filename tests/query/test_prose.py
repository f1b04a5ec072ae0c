"""Tokens are written again as their corpus would have them."""

import pickle

import pytest

import lmdb_sql

STORY = [
    "“Where is Captain Ahab?” asked the captain of the Rachel.",
    "The captain said, “I saw Captain Ahab’s boat (the long one) on Monday.”",
    "It cost $5, or 20% of the sailors’ pay; a well-known fact!",
    "“Aye,” said the captain, “it is so.”",
    "“No,” said Captain Ahab.",
]


@pytest.fixture(scope="module")
def story():
    with lmdb_sql.connect() as store:
        store.import_texts(STORY * 2)
        store.train(order=4)
        store.prune(into="pruned", entropy=1e-9)
        store.mix(["main", "pruned"], into="mixed", weights=[0.5, 0.5])
        yield store


def rejoined(model, text):
    return [model.detokenize(tokens) for tokens in model.tokenize(text)]


@pytest.mark.parametrize("name", ["main", "pruned", "mixed"])
def test_the_sentences_of_a_corpus_come_back_as_they_were(story, name):
    loaded = pickle.loads(pickle.dumps(story.model(name).load()))
    assert rejoined(story.model(name), " ".join(STORY)) == STORY
    assert rejoined(loaded, " ".join(STORY)) == STORY


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("他说：“我们明天去北京。”", {}),
        ("Il dit : « Où vas-tu ? »", {}),
        ("Er sagte: „Das Haus ist alt.“", {}),
        ("قال: مرحبا، كيف حالك؟", {}),
        ("show me flights , please", {}),
        ("eBay sells the iPhone.", {"keep_case": True}),
        ("so , they Stay as they are .", {"tokenizer": "whitespace"}),
        ("No change.", {"tokenizer": "chars"}),
    ],
)
def test_a_model_writes_as_its_own_corpus_does(store, text, options):
    store.import_texts([text] * 2, **options)
    assert store.train(order=6).generate(temperature=0) == text


@pytest.mark.slow
def test_a_pair_that_was_always_written_one_way_comes_back_so(store):
    lines = [
        "ping dev_ops when ready",
        "that was _very_ odd",
        "nice work :) bye",
        "note: bring snacks",
        "we shipped :tada_cat: today",
        "use !help first",
        "it burns!",
        "call f( x ) or g (y)",
    ]
    store.import_texts(lines * 3, lines="unwrapped")
    model = store.train(order=5, smoothing="mle")
    assert set(model.generate(count=100, seed=1)) == set(lines)
    assert model.load().generate("use", temperature=0) == "use !help first"


@pytest.mark.slow
def test_a_model_without_forms_has_the_usual_rules(story, store, tmp_path):
    story.model("main").export_arpa(tmp_path / "lm")
    model = store.import_arpa(tmp_path / "lm", tokenizer="words")
    assert rejoined(model, 'so " Ahab ( a man ) , " 他 说') == ['So "ahab (a man),"他说']


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("it  COST", "it  COST $5, or 20% of the sailors’ pay; a well-known fact!"),
        ("It cost ", "It cost $5, or 20% of the sailors’ pay; a well-known fact!"),
        ("<s> It cost $", "It cost $5, or 20% of the sailors’ pay; a well-known fact!"),
        ("It cost\n", "It cost\n“Aye,” said the captain, “it is so.”"),
        ("“Aye,” said the", "“Aye,” said the captain, “it is so.”"),
    ],
)
def test_the_prompt_stays_as_it_was_typed(story, prompt, expected):
    assert story.model("main").generate(prompt, temperature=0) == expected


def test_prose_and_tokens_are_the_same_text(story):
    model = story.model("main")
    prose, tokens = (model.generate(count=50, seed=1, tokens=flag) for flag in (False, True))
    for text, spaced in zip(prose, tokens, strict=True):
        assert "".join(map("".join, model.tokenize(text))) == "".join(spaced.split())


@pytest.mark.parametrize(
    ("text", "tokenizer", "expected"),
    [
        ("Go on.", "words", "Go on. Go on."),
        ("go on", "words", "go on\ngo on"),
        ("走吧。", "words", "走吧。走吧。"),
        ("go on", "whitespace", "go on\ngo on"),
    ],
)
@pytest.mark.slow
def test_more_sentences_follow_the_first(store, text, tokenizer, expected):
    store.import_texts([text] * 2, tokenizer=tokenizer)
    assert store.train(smoothing="mle").generate(sentences=2) == expected


@pytest.mark.slow
def test_a_prompt_that_is_a_whole_sentence_gets_another(store):
    store.import_texts(["Go on."] * 2)
    assert store.train(smoothing="mle").generate("Go on.") == "Go on. Go on."


@pytest.mark.slow
def test_an_original_sentence_copies_at_most_half_of_itself(store, cli, path):
    lines = ["a b c x d e f", "g h i x j k l x m n o p"]
    store.import_texts(lines, tokenizer="whitespace")
    model = store.train(order=2, smoothing="mle")
    texts = model.generate(count=20, seed=1, original=True)
    assert texts[:3] == model.generate(count=3, seed=1, original=True)
    for words in map(str.split, texts):
        size = len(words) // 2 + 1
        runs = (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
        assert not any(run in line for run in runs for line in lines)
    with pytest.raises(lmdb_sql.UsageError, match="in its store"):
        model.load().generate(original=True)
    store.remove(corpus="main")
    with pytest.raises(lmdb_sql.UsageError, match="which the store lacks"):
        model.generate(original=True)

    cli("import", path, "-", stdin="Only one sentence is here.")
    cli("train", path, "--smoothing", "mle")
    assert "Found 0 original texts" in cli.error("generate", path, "--original")


@pytest.mark.slow
def test_words_outside_the_vocabulary_leave_no_spelling(store):
    store.import_texts(["We met Xavier Quill.", "We met Ann.", "We met Ann."])
    store.train(min_count=2)
    [storage] = store.sql("select storage from _lmdb.models")[0].to_pylist()
    assert store.sql(f"select spelling from {storage}.spellings")[0].to_pylist() == ["Ann"]
