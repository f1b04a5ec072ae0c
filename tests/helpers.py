import random


def rows(store, query, parameters=None):
    return [tuple(row.values()) for row in store.sql(query, parameters).to_pylist()]


def sentences(store, corpus=None):
    """The text of a store as it was split, in order."""
    found = rows(
        store,
        "select string_agg(word, ' ' order by position) from tokens"
        " where corpus = coalesce($corpus, corpus) group by sentence_id order by sentence_id",
        {"corpus": corpus},
    )
    return [sentence for (sentence,) in found]


def random_corpus(seed, size=150, vocabulary=25, longest=12):
    """Zipfian words, with repeated stretches so that high orders have counts above 1."""
    rng = random.Random(seed)
    words = [f"w{rank}" for rank in range(vocabulary)]
    weights = [1 / rank for rank in range(1, vocabulary + 1)]
    corpus = []
    for _ in range(size):
        sentence = rng.choices(words, weights, k=rng.randint(1, longest))
        if corpus and rng.random() < 0.4:
            sentence = (rng.choice(corpus)[rng.randrange(2) :] + sentence[:2])[:40]
        corpus.append(sentence)
    return corpus
