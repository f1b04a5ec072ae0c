"""What the API returns. The fields are the columns of the command of the same name."""

from typing import NamedTuple


class NextWord(NamedTuple):
    word: str
    prob: float
    log10_prob: float
    matched_order: int


class Completion(NamedTuple):
    word: str
    prob: float


class Change(NamedTuple):
    """A correction, which puts `new` in the place of `text[start:end]`."""

    start: int
    end: int
    old: str
    new: str
    prob: float
    """How sure it is, among all the ways to read those words."""


class Classification(NamedTuple):
    text: str
    label: str | None
    prob: float | None
    words: list[str] | None = None
    """With `explain`, those that spoke most for the label."""


class WordProb(NamedTuple):
    word: str
    context: str
    prob: float | None
    log10_prob: float | None
    matched_order: int
    is_oov: bool


class Factor(NamedTuple):
    position: int
    word: str
    context: str
    prob: float | None
    log10_prob: float | None
    surprisal_bits: float | None
    matched_order: int
    is_oov: bool
    ngram_count: int | None
    """How often the training text has the word after `context`, if the model knows."""
    context_count: int | None


class Perplexity(NamedTuple):
    sentences: int
    tokens: int
    oov: int
    log10_prob: float
    perplexity: float
    perplexity_without_oov: float

    def __float__(self) -> float:
        return self.perplexity


class ImportSummary(NamedTuple):
    """What one import added. `skipped` names the files whose text the corpus already had."""

    corpus: str
    documents: int
    sentences: int
    words: int
    new_words: int
    skipped: list[str]


class Removal(NamedTuple):
    """What `remove` takes out. `kind` is "model", "corpus" or "documents" (of a corpus)."""

    kind: str
    name: str
    documents: int
    words: int
    remade_models: tuple[str, ...] = ()
    removed_models: tuple[str, ...] = ()
    """Those that have no text left."""
    kept_models: tuple[str, ...] = ()
    """Those that still hold n-grams of the removed text."""


class Check(NamedTuple):
    subject: str
    claim: str
    ok: bool
    detail: str
