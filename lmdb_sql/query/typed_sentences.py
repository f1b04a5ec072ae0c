"""Splits a text for `correct`, and says of each word how readily it may be changed."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from lmdb_sql.core.constants import UNK
from lmdb_sql.query import SCALE
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.spelling import Speller
from lmdb_sql.text.patterns import compiled
from lmdb_sql.text.spans import Token, tokens_in

# Text between spaces that has one of these is an address, a number or code.
_CODE = re.compile(r"[\d@#$%&/\\_=+<>|~^{}`\u200b]|[.:](?<=\w.)\w|-(?<!\S-)\w")
# Two letters after a number are most often a unit, as in 5 km.
_UNIT = re.compile(r"\d[ \xa0\u202f]([^\W\d]{1,2})\b")
# Fewer words in capitals are acronyms, and not a sentence that is shouted.
_FEWEST_SHOUTED = 3
_CHUNK = re.compile(r"\S+")
_WORD_OR_SIGN = r"[\p{L}\p{M}\p{N}]+(?:['’][\p{L}\p{M}]+)*|."


class Sentence(NamedTuple):
    """Each list has an entry for each token."""

    tokens: list[Token]
    word_ids: list[int]
    cautions: list[float]
    """What a change must gain, in fixed point. It is infinite if the token must stay."""


def sentences_in(
    predictor: Predictor, speller: Speller, text: str, caution: float
) -> Iterator[Sentence]:
    tokenizer, is_code = predictor.model.tokenizer, _code_in(text)
    units = {unit.start(1) for unit in _UNIT.finditer(text)}
    for tokens in tokens_in(tokenizer, predictor.codec, text):
        word_ids = [speller.id_of(token.word) for token in tokens]
        if UNK in word_ids and not tokenizer.is_prose:
            pairs = zip(tokens, word_ids, strict=True)
            tokens = [part for token, word_id in pairs for part in _parts(token, word_id)]
            word_ids = [speller.id_of(token.word) for token in tokens]
        cautions = [
            (caution + speller.costs.name * (start in units)) * SCALE
            if start < end and not is_code[start]
            else math.inf
            for _, start, end in tokens
        ]
        sentence, written = (
            Sentence(tokens, word_ids, cautions),
            text[tokens[0].start : tokens[-1].end],
        )
        is_shouted = written == written.upper() and len(written.split()) >= _FEWEST_SHOUTED
        if written != written.lower() and not is_shouted:
            _spare_names(speller, text, sentence)
        yield sentence


def _code_in(text: str) -> bytearray:
    is_code = bytearray(len(text))
    for chunk in _CHUNK.finditer(text) if _CODE.search(text) else ():
        if _CODE.search(chunk[0]):
            is_code[chunk.start() : chunk.end()] = b"\1" * len(chunk[0])
    return is_code


def _parts(token: Token, word_id: int) -> list[Token]:
    """`whitespace` leaves punctuation on a word. It is split off if the whole is unknown."""
    if word_id != UNK or token.word.isalpha():
        return [token]
    return [
        Token(part[0].replace("’", "'"), token.start + part.start(), token.start + part.end())
        for part in compiled(_WORD_OR_SIGN, token.word).finditer(token.word)
    ]


def _spare_names(speller: Speller, text: str, sentence: Sentence) -> None:
    is_first, costs = True, speller.costs
    for at, (_, start, end) in enumerate(sentence.tokens):
        written = text[start:end]
        if written[1:] != written[1:].lower():  # It is an acronym, or a name like iPhone.
            sentence.cautions[at] = math.inf
        elif written != written.lower() and (sentence.word_ids[at] == UNK or not is_first):
            sentence.cautions[at] += (costs.first_name if is_first else costs.name) * SCALE
        is_first = is_first and not written[:1].isalnum()
