"""Finishes what someone is typing. `query/complete.sql` does the same for words typed rightly."""

import re
from typing import Any, TypeVar

import numpy as np

from lmdb_sql.core.constants import MARKERS, UNK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.results import Completion
from lmdb_sql.query.cache import REMEMBERED, next_token
from lmdb_sql.query.lattice import require_words
from lmdb_sql.query.levels import levels_after
from lmdb_sql.query.lookup import Lookup
from lmdb_sql.query.near_words import LONGEST_WORD, EditCosts
from lmdb_sql.query.phrases import WIDTH, Phrase, phrases
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.prefixes import probs_of, with_prefix
from lmdb_sql.query.ranking import in_order
from lmdb_sql.query.single_words import context_of
from lmdb_sql.query.typed_word import TypedWord, typed_word
from lmdb_sql.text.patterns import is_wordlike
from lmdb_sql.text.splitters import Sentences
from lmdb_sql.text.writing import cased_like, written_before

# If at most so many words begin with what was typed, its accents may be wrong, or one letter.
_FEW_FOR_ACCENTS, _FEW_FOR_SLIPS = 25, 4
_SHORTEST_WITH_SLIP = 3

Key = TypeVar("Key", str, Phrase)


def complete(
    predictor: Predictor, text: str, k: int, weights: list[float] | None, length: int = 1
) -> list[Completion]:
    if length > 1:
        require_words(predictor.model, "complete phrases")
    if not predictor.model.tokenizer.has_words:
        raise UsageError(
            f"The tokens of the model {predictor.model.name} are not words, so it completes none. "
            "`model.next_words()` gives its next tokens."
        )
    width = k if length == 1 else WIDTH
    lookup = predictor.lookup(2 + width * (length - 1) * length)
    typed = typed_word(predictor, lookup, text)
    firsts = _best(_first_words(predictor, lookup, text, typed, width, weights), width)
    found: dict[Phrase, float] = {(word,): prob for word, prob in firsts.items()}
    if length > 1 and firsts:
        found = _best(phrases(lookup, typed.history, firsts, length), k)
    letters, before = text[typed.start :], written_before(typed.history, text[: typed.start])
    completions = []
    for (word, *rest), prob in found.items():
        cased = predictor.writer.truecased(word, before)
        if weights and lookup.vocabulary.id_of(word) == UNK:
            cased = _as_typed(word, text, cased)
        if rest and predictor.model.tokenizer.is_prose:
            cased, rest = "".join(predictor.writer.forms([word, *rest], {0: cased})), []
        cased = cased_like(letters, " ".join([cased, *rest]), predictor.model.tokenizer.keep_case)
        completions.append(Completion(typed.elided + cased, min(prob, 1)))
    return completions


def _best(probs: dict[Key, float], k: int) -> dict[Key, float]:
    """Equal probabilities of two levels can differ in their last bits, so they are rounded."""
    ranked = sorted(probs, key=lambda key: (-float(f"{probs[key]:.10e}"), key))
    return {key: probs[key] for key in ranked[:k]}


def _first_words(
    predictor: Predictor,
    lookup: Lookup,
    text: str,
    typed: TypedWord,
    k: int,
    weights: list[float] | None,
) -> dict[str, float]:
    """Returns at least the best k words that fit, each with its probability among all that do."""
    levels, word_of = (
        levels_after(lookup, context_of(lookup, typed.history)),
        lookup.vocabulary.word,
    )
    word_ids, found, total = with_prefix(lookup, levels, k, typed.prefix)
    probs = dict(zip(map(word_of, word_ids.tolist()), found.tolist(), strict=True))
    word_ids, chances = _nearly_fitting(lookup, typed)
    if len(word_ids):
        found = probs_of(lookup, levels, word_ids) * chances
        best = in_order(lookup, word_ids, found)[:k].tolist()
        probs |= {word_of(word_ids[at]): found.item(at) for at in best if found[at]}
        total += float(found.sum())
    if weights:
        earlier = _remembered(predictor, lookup, text.rpartition("\n")[0])
        own, masses = next_token(earlier + _ended(typed.sentences)[:-1], weights)
        offered = [word for word in masses if _fits(word, typed.prefix)]
        ids = np.fromiter(map(lookup.vocabulary.id_of, offered), np.int32)
        known = np.where(ids == UNK, 0, probs_of(lookup, levels, ids))
        probs |= zip(offered, known.tolist(), strict=True)
        probs = {word: own * prob for word, prob in probs.items()}
        probs |= {word: probs[word] + masses[word] for word in offered}
        total = own * total + sum(masses[word] for word in offered)
    return {word: prob / total for word, prob in probs.items()}


def _nearly_fitting(lookup: Lookup, typed: TypedWord) -> tuple[Any, Any]:
    """Returns the words that begin with the prefix but for a slip, and the chance of that slip."""
    vocabulary, prefix = lookup.vocabulary, typed.prefix
    exact = vocabulary.beginning_with(prefix)
    if len(exact) > _FEW_FOR_ACCENTS or len(prefix) > LONGEST_WORD or not prefix[:1].isalpha():
        return (), ()
    edits = int(
        len(exact) <= _FEW_FOR_SLIPS and len(prefix) >= _SHORTEST_WITH_SLIP and not typed.elided
    )
    _, nodes, costs = lookup.near([(prefix, edits)], EditCosts(), True)
    if not costs.any():
        return (), ()
    # A word that is reached in several ways takes the first, which is the cheapest.
    order = costs.argsort(kind="stable")
    spans = vocabulary.letter_trie.places[nodes[order]]
    places, firsts = np.unique(np.concatenate([np.arange(*span) for span in spans.tolist()]), True)
    word_ids = vocabulary.ids_by_alphabet[places]
    costs = costs[order].repeat(spans[:, 1] - spans[:, 0])[firsts]
    is_other = (places < exact.start) | (places >= exact.stop)
    [kept] = (vocabulary.is_word[word_ids] & is_other & (costs > 0)).nonzero()
    return word_ids[kept], np.power(0.1, costs[kept])


def _remembered(predictor: Predictor, lookup: Lookup, lines: str) -> list[str]:
    """Returns enough of the lines' last tokens for the cache. They are kept between keystrokes."""
    if (tokens := lookup.cache.get(("typed", lines))) is None:
        tokens = []
        for line in reversed(lines.split("\n")):
            if len(tokens) < REMEMBERED:
                tokens[:0] = _ended(predictor.splitter.sentences(line))
        lookup.cache.keep(("typed", lines), tokens, len(lines))
    return tokens


def _ended(sentences: Sentences) -> list[str]:
    return [token for words in sentences for token in (*words, "</s>")]


def _fits(word: str, prefix: str) -> bool:
    starts = word.startswith(prefix) or (prefix[-1] == "ς" and word.startswith(prefix[:-1] + "σ"))
    return starts and word not in MARKERS and is_wordlike(word)


def _as_typed(word: str, text: str, usual: str) -> str:
    """A word that only the text has keeps its capitals, unless the text also has it without."""
    pattern = re.escape(word).replace("'", "['’]")
    found: list[str] = re.findall(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE)
    return usual if word in found or not found else found[-1]
