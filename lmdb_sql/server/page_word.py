"""Tells the page how one token got its probability, in numbers that multiply out."""

from typing import Any

from lmdb_sql.core.constants import MARKERS
from lmdb_sql.core.errors import UsageError
from lmdb_sql.query.backoff import IS_COUNTED
from lmdb_sql.query.cache import next_token
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.score_options import score_options_of
from lmdb_sql.query.single_words import context_of, last_sentence
from lmdb_sql.store.document_cache import explained
from lmdb_sql.store.model import LoadedModel
from lmdb_sql.text.writing import direction_of


def word_at(model: LoadedModel, text: str, place: int, cache: bool) -> dict[str, Any]:
    factors, predictor = model.explain(text), model.backend.predictor
    if place >= len(factors):
        raise UsageError("The text has no such token.")
    factor, lookup, record = factors[place], predictor.lookup(), predictor.model
    earlier = [one.word for one in factors[:place]]
    history = last_sentence([[], earlier])[::-1][: record.order - 1][::-1]
    used = max(factor.matched_order - 1, 0) if record.backs_off else len(history)

    def prob_after(length: int) -> float | None:
        """These are the model's own numbers, and not those that a shorter model would have."""
        state = context_of(lookup, history[len(history) - length :])
        state[IS_COUNTED] = not record.backs_off
        return lookup.answer(state, lookup.vocabulary.id_of(factor.word)).prob

    mixture = None
    if weights := score_options_of(record, True, True, cache).cache_weights:
        weight, masses = next_token(earlier, weights)
        prob = explained(factors, weights)[place].prob
        mixture = {"weight": weight, "added": masses.get(factor.word, 0), "prob": prob}
    ngram = [*history[len(history) - used :], factor.word]
    words = [one for one in [*history, factor.word] if one not in MARKERS]
    return factor._asdict() | {
        "history": history,
        "direction": direction_of("".join(words)),
        "used": used,
        "probs": list(map(prob_after, range(len(history) + 1))),
        "mixture": mixture,
        "phrase": None
        if record.tokenizer.has_pieces
        else predictor.codec.join(ngram).replace("*", r"\*"),
    }


def spaced(predictor: Predictor, hit: dict[str, Any]) -> dict[str, Any]:
    """Gives the parts of a line of the corpus the spaces between them, which `find` leaves out."""
    tokenizer = predictor.model.tokenizer

    def gap(left: str, right: str) -> str:
        if not (left and right and tokenizer.has_words):
            return ""
        if tokenizer.is_prose and (left[-1] in "“‘" or right[0] in "”’"):
            return ""
        return " " * (not tokenizer.is_prose or predictor.writer.is_spaced(left[-1], right[0]))

    before, after = hit["before"], hit["after"]
    match = hit["match"].removeprefix("<s>").removesuffix("</s>").strip()
    return hit | {
        "before": before + gap(before, match),
        "match": match,
        "after": gap(match, after) + after,
    }
