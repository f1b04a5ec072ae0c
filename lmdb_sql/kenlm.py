"""Stands in for the module `kenlm`, with its names and its numbers, and needs no compiler.

sys.modules["kenlm"] = lmdb_sql.kenlm  # Before a library imports it.
model = lmdb_sql.kenlm.Model("books.duckdb#books")
"""

import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import total_ordering
from pathlib import Path
from typing import Any, NamedTuple

from lmdb_sql.answers.asking import Asking
from lmdb_sql.catalog.smoothers import IMPORTED
from lmdb_sql.database.owner import has_writer
from lmdb_sql.derivation.drafts import require_arpa_rule, require_single
from lmdb_sql.errors import Error, NotFoundError, UsageError
from lmdb_sql.model import LoadedModel
from lmdb_sql.options import StrPath
from lmdb_sql.outputs.guard import is_database
from lmdb_sql.store import connect, load
from lmdb_sql.templates import BOS, UNK
from lmdb_sql.walking import STEPS
from lmdb_sql.walking.arrays import ArrayTrie
from lmdb_sql.walking.walker import LOWEST, Suffixes, power_of_ten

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

# Only ASCII's white space parts words. `str.split` would also cut at a no-break space.
_WORD = re.compile(r"[^ \t\n\v\f\r]+")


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

    __slots__ = ("_suffixes",)

    def __init__(self, suffixes: Suffixes = (), /) -> None:
        self._suffixes = suffixes

    # The longest suffix decides all the others.
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self._suffixes[-1:] == other._suffixes[-1:]

    def __lt__(self, other: "State") -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self._suffixes[-1:] < other._suffixes[-1:]

    def __hash__(self) -> int:
        return hash(self._suffixes[-1:])

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self._suffixes,)


class Model:
    """A store's only model, `STORE#NAME` or an ARPA file, in memory. Scores are in log10."""

    def __init__(
        self, path: StrPath | bytes | os.PathLike[bytes], config: Config | None = None
    ) -> None:
        self.path = os.path.abspath(os.fsencode(path))
        self._config = config or Config()
        try:
            source = _read(os.fsdecode(self.path), self._config)._source
            require_single(source.record, "scored as KenLM does")
            walker = source.ask(Asking.walker)
            require_arpa_rule(walker.model, "scored as KenLM does")
        except (Error, OSError) as error:
            cause = str(error).replace("which model.", "which model with STORE#NAME.")
            raise LoadError(f"Cannot read model '{os.fsdecode(path)}': {cause}") from error
        assert isinstance(walker.trie, ArrayTrie)
        if walker.model.smoothing != IMPORTED:
            walker.trie.probs[BOS] = 0  # As `lmplz` and `export-arpa` write it.
        self.order = walker.order
        self._step, self._trie, self._vocabulary = walker.step, walker.trie, walker.vocabulary
        self._start = walker.step((), BOS)[2]
        # To KenLM, <UNK> is another spelling of <unk>, and overrides it in a model that has both.
        self._unknown = walker.vocabulary.id_of("<UNK>")

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """Of the words, after <s> if `bos`, and with </s> if `eos`."""
        return sum((log_prob for log_prob, _, _ in self.full_scores(sentence, bos, eos)), 0.0)

    def perplexity(self, sentence: str | bytes) -> float:
        """Of one whole sentence, whose </s> counts as a word."""
        log_probs = [log_prob for log_prob, _, _ in self.full_scores(sentence)]
        return power_of_ten(-sum(log_probs) / len(log_probs))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its score, the length of the n-gram that had it, and if it is unknown."""
        words = _WORD.findall(_text(sentence)) + (["</s>"] if eos else [])
        suffixes = self._start if bos else ()
        for word_id in map(self._id_of, words):
            steps, matched, suffixes = self._step(suffixes, word_id)
            yield _logarithm(steps), matched, word_id == self._unknown

    def BeginSentenceWrite(self, state: State) -> None:
        state._suffixes = self._start

    def NullContextWrite(self, state: State) -> None:
        state._suffixes = ()

    def BaseScore(self, in_state: State, word: str | bytes, out_state: State) -> float:
        """The score of the word after one state. Writes the next, which may be the same object."""
        steps, _, suffixes = self._step(in_state._suffixes, self._id_of(word))
        out_state._suffixes = self._trimmed(suffixes)
        return _logarithm(steps)

    def BaseFullScore(
        self, in_state: State, word: str | bytes, out_state: State
    ) -> FullScoreReturn:
        word_id = self._id_of(word)
        steps, matched, suffixes = self._step(in_state._suffixes, word_id)
        out_state._suffixes = self._trimmed(suffixes)
        return FullScoreReturn(_logarithm(steps), matched, word_id == self._unknown)

    @property
    def vocabulary(self) -> list[str]:
        """Every word that is `in` the model, sorted. pyctcdecode takes it as `unigrams`."""
        return [word for word in self._vocabulary.alphabet if word in self]

    def __contains__(self, word: str | bytes) -> bool:
        return self._id_of(word) != self._unknown

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # As KenLM's: a pickle is small, and reads the file again.
        return Model, (self.path, self._config)

    def _id_of(self, word: str | bytes) -> int:
        word_id = self._vocabulary.id_of(word if type(word) is str else _text(word))
        return self._unknown if word_id == UNK else word_id

    def _trimmed(self, suffixes: Suffixes) -> Suffixes:
        """Drops what has no weight and no followers, so that a decoder can merge equal states."""
        while suffixes and not suffixes[-1][2] and not len(self._trie.run(suffixes[-1][1]).probs):
            suffixes = suffixes[:-1]
        return suffixes


class LanguageModel(Model):
    """KenLM's former name for `Model`."""


def _logarithm(steps: int) -> float:
    return -math.inf if steps < LOWEST else steps / STEPS


def _text(given: str | bytes) -> str:
    if isinstance(given, bytes):
        return given.decode(errors="surrogateescape")  # What is not UTF-8 is an unknown word.
    if not isinstance(given, str):
        raise TypeError(f"Text must be str or bytes, not {type(given).__name__}.")
    return given


def _read(path: str, config: Config) -> LoadedModel:
    file, name = _file_and_model(path)
    if _is_store(Path(file)):
        return load(file, name, memory_limit=config.memory_limit, allow_path=config.allow_path)
    if name is not None:
        raise UsageError(f"{file} is not a store, so it has no models by name. Leave out #{name}.")
    with connect(memory_limit=config.memory_limit) as store:
        return store.import_arpa(file).load()


def _file_and_model(path: str) -> tuple[str, str | None]:
    """A file of the whole name comes first. The name of a model never has a #."""
    if os.path.exists(path):
        return path, None
    file, _, name = path.rpartition("#")
    if not os.path.isfile(file):
        raise NotFoundError("There is no such file. Give a store, STORE#NAME or an ARPA file.")
    return file, name


def _is_store(file: Path) -> bool:
    # Windows would not let us look into a store that is being written, and a pipe is read once.
    return has_writer(file.resolve()) or (file.is_file() and is_database(str(file)))
