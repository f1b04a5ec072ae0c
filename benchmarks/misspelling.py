"""Makes texts with spelling errors, and counts the errors that a corrector leaves."""

import random
import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Line(NamedTuple):
    text: str
    right: str


class Rates(NamedTuple):
    wrong: float
    """The share of all words that are wrong afterwards."""
    broken: float
    """The share of the words that were right, and are wrong afterwards."""


def is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


def _missed(text: str, right: list[str]) -> set[int]:
    """Returns the places of the right words that a text does not have."""
    tokens = text.split()
    if tokens == right:
        return set()
    blocks = SequenceMatcher(None, right, tokens, autojunk=False).get_matching_blocks()
    found = {block.a + step for block in blocks for step in range(block.size)}
    return {place for place, word in enumerate(right) if is_word(word)} - found


def rates(lines: list[Line], corrected: list[str]) -> Rates:
    words = were_wrong = wrong = broken = 0
    for line, text in zip(lines, corrected, strict=True):
        right = line.right.split()
        before, after = _missed(line.text, right), _missed(text, right)
        words, were_wrong = words + sum(map(is_word, right)), were_wrong + len(before)
        wrong, broken = wrong + len(after), broken + len(after - before)
    return Rates(wrong / words, broken / (words - were_wrong))


def mistyped(texts: list[str], share: float, seed: int, replaced: float = 0.25) -> list[Line]:
    """Drops, adds, replaces or swaps letters at random, and now and then moves a space.

    `replaced` is the share of slips that replace a letter. JamSpell's own evaluation has 0.7.
    """
    rng, letters = random.Random(seed), sorted(set(filter(str.islower, "".join(texts))))

    def slipped(word: str) -> str:
        at, letter = rng.randrange(len(word)), rng.choice(letters)
        start, own, rest = word[:at], word[at], word[at + 1 :]
        ways = [start + rest, start + letter + own + rest, start + letter + rest]
        ways.append(start + rest[:1] + own + rest[1:])
        return (
            rng.choices(ways, [1 - replaced, 1 - replaced, 3 * replaced, 1 - replaced])[0] or word
        )

    def typed(match: re.Match[str]) -> str:
        word, space, chance = match[1], match[2], rng.random() / share
        if chance < 0.03:
            return word + space * (not re.match(r"\w", match.string[match.end() :]))
        if chance < 0.05:
            return f"{word[: len(word) // 2]} {word[len(word) // 2 :]}{space}"
        if chance < 0.2:
            word = slipped(word)
        return (slipped(word) if chance < 1 else word) + space

    return [Line(re.sub(r"\b([^\W\d_]{2,})\b( ?)", typed, text), text) for text in texts]


@cache
def _known_misspellings() -> dict[str, list[str]]:
    """These are the real misspellings that the codespell project has collected."""
    found = defaultdict(list)
    for entry in (files("codespell_lib") / "data/dictionary.txt").read_text("utf-8").splitlines():
        wrong, right = entry.split("->")
        if wrong.isalpha() and right.isalpha():
            found[right].append(wrong)
    return found


def misspelt(texts: list[str], share: float, seed: int) -> list[Line]:
    rng, known = random.Random(seed), _known_misspellings()

    def spelt(word: str) -> str:
        return rng.choice(known[word]) if word in known and rng.random() < share else word

    return [Line(" ".join(map(spelt, text.split())), text) for text in texts]
