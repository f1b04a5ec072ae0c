"""Writes on from the page's text, so that it adds a word, and ends with a mark if it can."""

from typing import Any

from lmdb_sql.query import generation
from lmdb_sql.query.drawing import Sampling
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.text.patterns import is_wordlike

_TRIES, _WORDS, _PIECES = 20, 50, 200
_STOPS = (*".!?…。！？؟۔।॥", "”", '"', "’", "'", ")", "»", "」")


def written_on(predictor: Predictor, text: str, temperature: float) -> dict[str, Any]:
    """`ending` is "stop", "bare" if the model ended the sentence without one, or "cut"."""
    most = _WORDS if predictor.model.tokenizer.has_words else _PIECES
    sampling, found = Sampling(None, temperature, None, 1, most), []
    typed = generation.as_text(predictor, text, [], [[]])
    # If the model only ever ends the sentence that was typed, it writes the next one too.
    for sentences in (1, 2):
        for _ in range(_TRIES if temperature else 1):
            begun, [drawn] = generation.generate(predictor, text, 1, sentences, sampling, False)
            added = generation.as_text(predictor, text, begun, drawn).removeprefix(typed)
            ending = "stop" if added.endswith(_STOPS) else "bare"
            found.append({"text": added, "ending": "cut" if len(drawn[-1]) == most else ending})
            if is_wordlike(added) and found[-1]["ending"] == "stop":
                return found[-1]
        if with_words := [one for one in found if is_wordlike(one["text"])]:
            return with_words[0]
    return found[0]
