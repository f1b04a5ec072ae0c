"""Tells the page what the model makes of a text: its tokens, its blanks and its misspellings."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

from lmdb_sql.core.constants import BLANK
from lmdb_sql.core.errors import UsageError
from lmdb_sql.query.correction import changes_in
from lmdb_sql.query.filling import fill
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.store.model import LoadedModel
from lmdb_sql.text.spans import Token, tokens_in
from lmdb_sql.text.writing import direction_of

_BLANKS, _WORDS_FOR_BLANK = 5, 5
# A correction is offered if it is likelier than all other readings together.
_SURE = 0.5


def reading(model: LoadedModel, text: str, cache: bool, cut: list[bool]) -> dict[str, Any]:
    """Places count from `start`, where the whole sentences begin."""
    predictor = model.backend.predictor
    start, end = _whole_sentences(predictor, text, cut)
    text = text[start:end]
    tokens = [
        token._asdict() | {"bits": factor.surprisal_bits, "is_oov": factor.is_oov}
        for token, factor in zip(
            _tokens(predictor, text), model.explain(text, cache=cache), strict=False
        )
    ]
    changes, blanks = [], _blanks(predictor, text)
    with suppress(UsageError):  # Not every kind of model corrects.
        changes = [one._asdict() for one in changes_in(predictor, [text], 1)[0] if one.prob > _SURE]
    return {"start": start, "end": end, "tokens": tokens, "blanks": blanks, "changes": changes}


def _tokens(predictor: Predictor, text: str) -> list[Token]:
    """Returns the tokens that `explain` has. The end of a sentence has no characters."""
    sentences = tokens_in(predictor.model.tokenizer, predictor.codec, text)
    return [one for tokens in sentences for one in (*tokens, Token("</s>", *[tokens[-1].end] * 2))]


def _whole_sentences(predictor: Predictor, text: str, cut: list[bool]) -> tuple[int, int]:
    """Leaves out a sentence that the page has cut through, unless that is much of the text."""
    start, end = 0, len(text)
    sentences = tokens_in(predictor.model.tokenizer, predictor.codec, text) if any(cut) else []
    if cut[0] and len(sentences) > 1 and sentences[1][0].start < len(text) // 6:
        start = sentences[1][0].start
    if cut[1] and len(sentences) > 1 and sentences[-2][-1].end > len(text) * 5 // 6:
        end = sentences[-2][-1].end
    return start, end


def _blanks(predictor: Predictor, text: str) -> list[dict[str, Any]]:
    """Each blank is filled by itself, and any other counts as an unknown word."""
    blanks = []
    for blank in islice(re.finditer(BLANK, text), _BLANKS):
        sides = (
            re.sub(BLANK, " <unk> ", side) for side in (text[: blank.start()], text[blank.end() :])
        )
        try:
            words = [
                row._asdict() for row in fill(predictor, blank[0].join(sides), _WORDS_FOR_BLANK)
            ]
        except UsageError:  # The model fills no blanks, or these underscores are part of a word.
            continue
        direction = direction_of("".join(row["word"] for row in words))
        blanks.append(
            {"start": blank.start(), "end": blank.end(), "words": words, "direction": direction}
        )
    return blanks
