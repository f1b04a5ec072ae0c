"""On random corpora, every kind of query gives the oracle's answer."""

import math
import random
from collections import Counter
from types import SimpleNamespace

import pytest
from helpers import random_corpus, rows
from oracle import ORACLES, BackoffModel, count_pruned, entropy_pruned, mixed
from pytest import approx

import lmdb_sql

KINDS = [*ORACLES, "count-pruned", "entropy-pruned", "mixed", "imported"]
# `make test` tries every kind of model at one order.
CASES = [
    pytest.param((kind, order), marks=() if order == 4 else pytest.mark.slow)
    for kind in KINDS
    for order in range(1, 9)
]


@pytest.fixture(scope="module", autouse=True)
def _never_loading():
    """So `model` asks the store: by small queries for a few words, by one statement for many."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lmdb_sql.store.stored.LOADING", math.inf)
        yield


def corpus_for(order):
    # Every third corpus is so small that its discounts fall back.
    corpus = random_corpus(order, size=6 if order % 3 == 0 else 200, vocabulary=10 + 8 * order)
    corpus[0].append("<unk>" if order % 2 else "w0")
    return corpus


def with_text(store, order):
    store.import_texts(map(" ".join, corpus_for(order)), corpus="main", tokenizer="whitespace")


def with_first_model(store, order):
    with_text(store, order)
    store.train(model="first", order=order, smoothing="kneser-ney" if order % 2 else "katz")


def build(store, corpus, kind, order):
    """Makes the model `main`, and returns its oracle."""
    if kind in ORACLES:
        store.train(order=order, smoothing=kind, k=0.5 if kind == "add-k" else None)
        return ORACLES[kind](corpus, order)
    if kind == "count-pruned":
        thresholds = [0, 1, 1, 2, 2, 2, 2, 2][:order]
        store.train(order=order, prune=thresholds)
        return count_pruned(ORACLES["kneser-ney"](corpus, order), thresholds)
    first = BackoffModel.stored(store, "first")
    if kind == "mixed":
        other = [[*words, "extra"] for words in random_corpus(99, size=40, vocabulary=9)]
        store.import_texts(map(" ".join, other), corpus="second", tokenizer="whitespace")
        store.train("second", order=max(1, order - 1), smoothing="witten-bell")
        store.mix(["first", "second"], into="main", weights=[0.7, 0.3])
        oracle = mixed([first, BackoffModel.stored(store, "second")], [0.7, 0.3])
    else:
        pruned = store.prune("first", into="main", entropy=3e-4)
        oracle = entropy_pruned(first, 3e-4)
        assert sum(pruned.ngram_counts) == len(oracle.probs)
        if kind == "imported":
            pruned.export_arpa(store.path.with_suffix(".arpa"))
            store.import_arpa(store.path.with_suffix(".arpa"), replace=True)
    return oracle


def equal(expected):
    return expected if expected is None else approx(expected, rel=1e-5, abs=1e-12)


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request, tmp_path_factory, made_once):
    smoothing, order = request.param
    rng, corpus = random.Random(order), corpus_for(order)
    path = tmp_path_factory.mktemp("case") / "case.duckdb"
    made_once(path, with_first_model if smoothing in KINDS[-3:] else with_text, order)
    with lmdb_sql.connect(path) as store:
        oracle = build(store, corpus, smoothing, order)

    contexts = [[], ["<s>"], ["unseen"], ["w0", "unseen"], ["w3", "w2", "w1"] * 3]
    for length in range(1, order + 1):
        words = rng.choice([words for words in corpus if len(words) >= length] or corpus)
        contexts += [words[-length:], ["<s>", *words[:length]], ["w4", *words[1:length]]]
    texts = rng.sample(corpus, 4) + random_corpus(-1, size=4) + [[], ["unseen"], ["w0"] * 70]
    with lmdb_sql.connect(path, read_only=True) as store:
        loaded = store.model("main").load()
        loaded.compile(path.with_suffix(".lm"))
        yield SimpleNamespace(
            kind=smoothing,
            path=path,
            store=store,
            model=store.model("main"),
            loaded=loaded,
            mapped=lmdb_sql.load(path.with_suffix(".lm")),
            oracle=oracle,
            contexts=contexts,
            texts=texts,
        )


def distributions(case):
    if not hasattr(case, "distributions"):
        case.distributions = ask_everything(case)
    return case.distributions


def ask_everything(case):
    vocabulary = case.oracle.vocabulary
    contexts = [" ".join(context) for context in case.contexts for _ in vocabulary]
    in_sql = case.model.prob_many(vocabulary * len(case.contexts), contexts)
    assert case.loaded.prob_many(vocabulary * len(case.contexts), contexts) == in_sql
    assert case.mapped.prob_many(vocabulary * len(case.contexts), contexts) == in_sql
    answers = iter(in_sql)
    return [(context, {word: next(answers) for word in vocabulary}) for context in case.contexts]


@pytest.mark.every_case
def test_probabilities_equal_the_oracle_and_sum_to_one(case):
    for context, answers in distributions(case):
        for word, answer in answers.items():
            assert answer.prob == equal(case.oracle.prob(word, context)), (word, context)
        if case.oracle.prob("</s>", context) is not None and case.kind != "stupid-backoff":
            assert sum(answer.prob for answer in answers.values()) == equal(1)


@pytest.mark.cases(where=lambda kind, order: kind in ORACLES)
def test_the_stored_numbers_are_those_of_the_oracle(case):
    """Also where no answer reads them, as in `mle`."""
    estimate = getattr(case.oracle, "interpolated", case.oracle.estimate)
    for _, context, word, log10_prob, _ in rows(case.store, "from lm_main.ngrams"):
        if word != "<s>":
            assert 10**log10_prob == equal(estimate(word, tuple(context.split()))), (context, word)


def test_one_question_gets_the_answer_of_many(case):
    for context, answers in distributions(case):
        likeliest = max(answers, key=lambda word: answers[word].prob or 0)
        for word in (likeliest, "</s>", "<unk>", case.oracle.vocabulary[-1]):
            [alone] = case.model.prob_many([word], " ".join(context))
            assert alone == answers[word]


@pytest.mark.parametrize(("k", "prefix"), [(3, ""), (1000, ""), (2, "w1")])
def test_next_words_equal_brute_force(case, k, prefix):
    contexts = [" ".join(context) for context in case.contexts]
    together = case.loaded.next_words_many(contexts, k, prefix=prefix)
    assert case.model.next_words_many(contexts, k, prefix=prefix) == together
    assert case.mapped.next_words_many(contexts, k, prefix=prefix) == together
    for (_, answers), found in zip(distributions(case), together, strict=True):
        offered = [
            (word, answer.prob, answer.log10_prob, answer.matched_order)
            for word, answer in answers.items()
            if answer.prob and word != "<unk>" and word.startswith(prefix)
        ]
        expected = sorted(offered, key=lambda row: (-row[2], row[0]))[:k]
        assert found == expected
    place = k % 3 - 3  # A macro takes long to plan, so each k tries one context.
    macro = "from lm_main.next_words(?, k := ?, prefix := ?)"
    assert rows(case.store, macro, [contexts[place], k, prefix]) == together[place]


def test_completions_equal_brute_force(case, monkeypatch):
    monkeypatch.setattr("lmdb_sql.query.prefixes.FEW_WORDS", 5)  # So both ways are taken.
    for context in case.contexts:
        history = ["<s>", *(word for word in context if word != "<s>")]
        words = [word for word in case.oracle.vocabulary if word[0] != "<"]
        answers = case.loaded.prob_many(words, " ".join(history))
        for prefix in ("", "w1", "w7", "x"):
            fits = [a for a in answers if a.prob and a.word.startswith(prefix)]
            best = sorted(fits, key=lambda answer: (-answer.log10_prob, answer.word))[:3]
            expected = [(a.word, approx(a.prob / sum(a.prob for a in fits))) for a in best]
            text = " ".join([*history[1:], prefix])
            assert case.loaded.complete(text, 3) == expected, text
            assert case.model.complete(text, 3) == case.mapped.complete(text, 3) == expected
    text = " ".join([*history[1:], "w1" * (case.oracle.order % 2)])
    in_python = [(word, approx(prob)) for word, prob in case.loaded.complete(text)]
    assert rows(case.store, "from lm_main.complete(?)", [text]) == in_python


@pytest.mark.cases(where=lambda kind, order: kind != "stupid-backoff")
def test_fillings_equal_brute_force(case):
    rng, words = random.Random(0), [word for word in case.oracle.vocabulary if word[0] != "<"]
    for number, tokens in enumerate(filter(None, case.texts[:8])):
        if case.kind == "mle" and number > 3:
            break  # Elsewhere in a new text, a factor of 0 would leave brute force no ranking.
        at = rng.randrange(len(tokens))
        text = " ".join([*tokens[:at], "___", *tokens[at + 1 :]])
        filled = [text.replace("___", word) for word in words]
        scores = case.loaded.score_many(filled, eos=at + 1 < len(tokens))["log10_prob"].to_pylist()
        probs = {
            word: 10 ** (score - max(scores)) for word, score in zip(words, scores, strict=True)
        }
        ranked = sorted(filter(probs.get, probs), key=lambda word: (-probs[word], word))
        expected = [(word, approx(probs[word] / sum(probs.values()))) for word in ranked]
        assert case.loaded.fill(text, 1000) == expected, text
        assert case.mapped.fill(text, 3) == expected[:3], text
        if number == case.oracle.order % 4:
            assert rows(case.store, "from lm_main.fill(?, k := 1000)", [text]) == expected
            assert case.model.fill(text, 3) == expected[:3]


@pytest.mark.cases(where=lambda kind, order: kind in ORACLES)
def test_a_short_fragment_gets_the_answer_of_the_shorter_model(case, made_once, path):
    order = max(1, case.oracle.order - 2)
    with lmdb_sql.connect(made_once(path, with_text, case.oracle.order)) as store:
        build(store, case.oracle.sentences, case.kind, order)
        shorter = store.model()
        for context, answers in distributions(case):
            if len(context) == order - 1 and context[:1] != ["<s>"]:
                expected = shorter.prob_many(list(answers), " ".join(context))
                assert [a.prob for a in answers.values()] == [equal(e.prob) for e in expected]


@pytest.mark.parametrize(("bos", "eos"), [(True, True), (False, False), (False, True)])
def test_a_score_is_the_sum_of_its_factors(case, bos, eos):
    texts = [" ".join(words) for words in case.texts]
    table = case.loaded.score_many(texts, bos=bos, eos=eos)
    scores = table["log10_prob"].to_pylist()
    assert scores == [equal(case.oracle.score(words, bos, eos)) for words in case.texts]
    assert [case.loaded.score(text, bos=bos, eos=eos) for text in texts] == scores
    assert case.mapped.score_many(texts, bos=bos, eos=eos) == table
    assert case.model.score(texts[0], bos=bos, eos=eos) == scores[0]
    if case.oracle.order % 3 == bos + eos:  # Likewise, the orders share the markers.
        assert case.model.score_many(texts, bos=bos, eos=eos) == table
        in_sql = rows(
            case.store,
            "select lm_main.score(t, bos := $bos, eos := $eos)"
            " from unnest($texts) with ordinality as u(t, place) order by place",
            {"texts": texts, "bos": bos, "eos": eos},
        )
        assert in_sql == [(score,) for score in scores]

    words = case.texts[0]
    tokens = ["<s>"] * bos + words + ["</s>"] * eos
    contexts = [" ".join(tokens[:at]) for at in range(bos, len(tokens))]
    probs = [answer.prob for answer in case.loaded.prob_many(tokens[bos:], contexts)]
    assert [f.prob for f in case.loaded.explain(texts[0], bos=bos, eos=eos)] == probs
    assert scores[0] == equal(sum(map(math.log10, probs)))


def test_explain_has_the_counts_of_a_model_that_was_counted(case):
    for words in case.texts[2:]:
        for factor in case.loaded.explain(" ".join(words), bos=len(words) % 2):
            expected = None, None
            if case.kind in KINDS[:-3]:
                context = tuple(map(case.oracle.known, factor.context.split()))
                after = case.oracle.counts.get(context, Counter())
                expected = after[case.oracle.known(factor.word)], after.total()
            assert (factor.ngram_count, factor.context_count) == expected, factor


def test_sql_python_and_the_command_line_agree(case, cli):
    context, text = " ".join(case.contexts[-2]), " ".join(case.texts[0])
    prob, asked = case.model.prob("w0", context), [case.path, "--model", "main"]
    assert rows(case.store, "select lm_main.prob('w0', ?)", [context]) == [(prob,)]
    assert cli.rows("prob", *asked, "w0", "--context", context)[0]["prob"] == prob

    if case.oracle.order == 4:
        in_sql = rows(case.store, "from lm_main.explain(?, bos := false)", [f"{text} unseen w0"])
        assert in_sql == case.loaded.explain(f"{text} unseen w0", bos=False)
    for command, macro, answer, argument in [
        ("next", "next_words", case.model.next_words(context), context),
        ("explain", "explain", case.model.explain(text), text),
    ]:
        expected = [row._asdict() for row in answer]
        assert case.store.sql(f"from lm_main.{macro}(?)", [argument]).to_pylist() == expected
        assert cli.rows(command, *asked, argument) == expected
    assert cli.rows("score", *asked, text) == case.model.score_many([text]).to_pylist()


def test_a_seed_draws_the_same_text_everywhere(case):
    drawn = [one.generate(seed=1, count=3) for one in (case.model, case.loaded, case.mapped)]
    assert drawn == [drawn[0]] * 3


@pytest.mark.parametrize("temperature", [0.6, 1])
def test_top_p_draws_as_it_does_among_all_ranked_words(case, temperature):
    how = {"seed": 1, "count": 3, "max_words": 8, "top_p": 0.83, "temperature": temperature}
    assert case.loaded.generate(**how) == case.loaded.generate(top_k=10**6, **how)


def test_the_store_passes_its_own_check(case):
    assert [check for check in case.store.check() if not check.ok] == []
