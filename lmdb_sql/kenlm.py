"""Stands in for the module `kenlm`, with its names and its numbers, and needs no compiler.

sys.modules["kenlm"] = lmdb_sql.kenlm  # Before a library imports it.
model = lmdb_sql.kenlm.Model("books.duckdb#books")
"""

import os
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import partial, total_ordering
from typing import Any, NamedTuple

from lmdb_sql.core.constants import BOS
from lmdb_sql.core.errors import Error, NotFoundError, UsageError
from lmdb_sql.core.options import StrPath
from lmdb_sql.core.records import require_arpa_rule, require_single
from lmdb_sql.core.smoothers import IMPORTED
from lmdb_sql.query import backoff, loops
from lmdb_sql.query.backoff import new_state, power_of_ten
from lmdb_sql.store.model import LoadedModel
from lmdb_sql.store.opening import load

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadError",
    "LoadMethod",
    "Model",
    "State",
]


class LoadError(Error, OSError):
    """The model cannot be read. It is an OSError because callers of `kenlm` catch that."""


class LoadMethod(IntEnum):
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain(IntEnum):
    ALL, EXPENSIVE, NONE = range(3)


@dataclass(slots=True)
class Config:
    """KenLM's three settings have no effect. The others are those of `lmdb_sql.load`."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL
    memory_limit: str | None = None
    allow_path: StrPath | Iterable[StrPath] = ()


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


@total_ordering
class State:
    """The last words, as far as they can change a later score. A new one has none."""

    __slots__ = ("_model", "_state")

    def __init__(self, model: int = 0, state: bytes = b"", /) -> None:
        self._model, self._state = model, new_state()
        """`_model` tells the model that wrote it from others."""
        if state:
            memoryview(self._state).cast("B")[: len(state)] = state

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self._key() == other._key()

    def __lt__(self, other: "State") -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self._key() < other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self._model, self._key())

    def _key(self) -> bytes:
        return backoff.identity(self._state)


class Model:
    """A KenLM binary, a model file, an ARPA file, a store or `STORE#NAME`. Scores are in log10."""

    def __init__(
        self, path: StrPath | bytes | os.PathLike[bytes], config: Config | None = None
    ) -> None:
        """Opens a model.

        Args:
            path: A model's file, a store with one model, or `STORE#NAME`.
            config: The limits on memory and on other files.
        """
        self.path = os.path.abspath(os.fsencode(path))
        self._config = config or Config()
        try:
            self.backend = _read(os.fsdecode(self.path), self._config).backend
            require_single(self.backend.record, "scored as KenLM does")
            require_arpa_rule(self.backend.record, "scored as KenLM does")
            self.backend.ask(self._prepare)
        except (Error, OSError) as error:
            cause = str(error).replace("which model.", "which model with STORE#NAME.")
            raise LoadError(f"Cannot read model '{os.fsdecode(path)}': {cause}") from error

    def _prepare(self, predictor: Any) -> None:
        lookup, data = predictor.lookup(), predictor.data
        self.order, self._vocabulary, self._start = lookup.model.order, data.vocabulary, new_state()
        # To KenLM, <UNK> is another spelling of <unk>, and overrides it in a model that has both.
        self._unknown = data.vocabulary.id_of("<UNK>")
        # `lmplz` and `export-arpa` give <s> the logarithm 0.
        start = 0 if lookup.model.smoothing == IMPORTED else -int(lookup.trie.unigram(BOS)[2])
        given = lookup.trie, data.vocabulary.table, (self._unknown, start)
        self._sentence = partial(data.ready(loops.arpa_sentence, *given, b"", True, True), *given)
        self._step = partial(
            data.ready(loops.arpa_step, *given, self._start, b"", self._start), *given
        )
        self._step(new_state(), b"<s>", self._start)
        # The same in every process, so that a state can be pickled with its model.
        self._id = 1 + zlib.crc32(repr(lookup.model.ngrams).encode() + lookup.trie.sample())

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """Returns the log10 probability of a sentence.

        Args:
            sentence: Words with spaces between them. They are not tokenised further.
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.

        Examples:
            >>> model.compile("whale.lm")
            >>> score = lmdb_sql.kenlm.Model("whale.lm").score("the whale sank .")
            >>> round(score, 3), round(model.score("The whale sank."), 3)
            (-2.646, -2.646)
        """
        try:
            return self._sentence(sentence.encode(), bos, eos)  # type: ignore[no-any-return, union-attr]
        except (AttributeError, UnicodeError, IndexError):
            return self._checked(self._sentence, _encoded(sentence), bos, eos)  # type: ignore[no-any-return]

    def perplexity(self, sentence: str | bytes) -> float:
        """Returns the perplexity of one whole sentence, whose `</s>` counts as a word.

        Args:
            sentence: Words with spaces between them. They are not tokenised further.
        """
        return power_of_ten(-self.score(sentence) / (len(_encoded(sentence).split()) + 1))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Yields each word's score, the length of its longest n-gram, and whether it is unknown.

        Args:
            sentence: Words with spaces between them. They are not tokenised further.
            bos: Whether the text begins a sentence, so that its first word follows `<s>`.
            eos: Whether the text ends a sentence, so that its last `</s>` is scored.
        """
        state = self._start[:] if bos else new_state()
        for word in _encoded(sentence).split() + ([b"</s>"] if eos else []):
            yield self._checked(self._step, state, word, state)

    def BeginSentenceWrite(self, state: State) -> None:
        """Sets a state to the start of a sentence.

        Args:
            state: The state to overwrite.
        """
        state._model, state._state[:] = self._id, self._start

    def NullContextWrite(self, state: State) -> None:
        """Sets a state to the empty context.

        Args:
            state: The state to overwrite.
        """
        state._model, state._state[backoff.SUFFIXES] = self._id, 0

    def BaseScore(self, in_state: State, word: str | bytes, out_state: State) -> float:
        """Returns the log10 probability of a word after a state.

        Args:
            in_state: The state that holds the words before.
            word: One word.
            out_state: Receives the state after the word. It may be the same object as `in_state`.
        """
        if in_state._model == self._id:
            try:
                out_state._model = self._id
                return self._step(in_state._state, word.encode(), out_state._state)[0]  # type: ignore[no-any-return, union-attr]
            except (AttributeError, UnicodeError, IndexError):
                pass
        return self.BaseFullScore(in_state, word, out_state).log_prob

    def BaseFullScore(
        self, in_state: State, word: str | bytes, out_state: State
    ) -> FullScoreReturn:
        """Returns what `BaseScore` does, with the n-gram's length and whether the word is unknown.

        Args:
            in_state: The state that holds the words before.
            word: One word.
            out_state: Receives the state after the word. It may be the same object as `in_state`.
        """
        if in_state._model != self._id and in_state._state[backoff.SUFFIXES]:
            raise UsageError("This State was written by another model, whose words differ.")
        out_state._model = self._id
        states = in_state._state, out_state._state
        return FullScoreReturn(*self._checked(self._step, states[0], _encoded(word), states[1]))

    @property
    def vocabulary(self) -> list[str]:
        """Every word that is `in` the model, sorted. pyctcdecode takes it as `unigrams`."""
        word_ids = self._vocabulary.ids_by_alphabet.tolist()
        words = self._checked(lambda: list(map(self._vocabulary.word, word_ids)))
        return [word for word in words if word in self]

    def __contains__(self, word: str | bytes) -> bool:
        state = new_state()
        return not self._checked(self._step, state, _encoded(word), state)[2]

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # As KenLM's: a pickle is small, and reads the file again.
        return Model, (self.path, self._config)

    def _checked(self, function: Any, *arguments: Any) -> Any:
        return self.backend.ask(lambda _: function(*arguments))


class LanguageModel(Model):
    """KenLM's former name for `Model`."""


def _encoded(given: str | bytes) -> bytes:
    """What is not UTF-8 is an unknown word."""
    if not isinstance(given, str | bytes):
        raise TypeError(f"Text must be str or bytes, not {type(given).__name__}.")
    return given.encode(errors="surrogatepass") if isinstance(given, str) else bytes(given)


def _read(path: str, config: Config) -> LoadedModel:
    file, name = _file_and_model(path)
    return load(file, name, memory_limit=config.memory_limit, allow_path=config.allow_path)


def _file_and_model(path: str) -> tuple[str, str | None]:
    """A file of the whole name comes first. The name of a model never has a #."""
    if os.path.exists(path):
        return path, None
    file, _, name = path.rpartition("#")
    if not os.path.isfile(file):
        raise NotFoundError("There is no such file. Give a store, STORE#NAME or a model's file.")
    return file, name
