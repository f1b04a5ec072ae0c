"""Checks the options of a training, and turns them into the small tables that its steps read."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa

from lmdb_sql.build.word_lists import vocabulary_in
from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import MAX_ORDER, StrPath, check_choice, check_integer, check_text
from lmdb_sql.core.records import CorpusRecord, ModelRecord, Revision
from lmdb_sql.core.smoothers import SMOOTHERS, Family, Smoother
from lmdb_sql.core.templates import render
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.session import Session
from lmdb_sql.files.reading import refuse_store

_NO_LIMIT = 2**31 - 1


class KnownWords(NamedTuple):
    """A vocabulary file that was read before."""

    words: list[str]
    digest: str


@dataclass(frozen=True)
class Training:
    order: int = 3
    smoothing: str = "kneser-ney"
    k: float | None = None
    prune: Sequence[int] | str | None = None
    min_count: int | None = None
    max_vocab: int | None = None
    vocab_file: StrPath | KnownWords | None = None
    where: str | None = None
    by: str | None = None
    chooses_order: bool = False
    """Whether `order` is yet to be found, on held-out text."""
    is_recorded: bool = False
    """Whether these are the settings of a model that is being made again."""

    _MAY_PRUNE_WORDS: ClassVar[bool] = False

    @staticmethod
    def of(session: Session, model: ModelRecord) -> "Training":
        """Recovers a model's settings. Its vocabulary stands in for a file that may be gone."""
        options = dict(model.options)
        chooses_order = options.pop("order", None) is not None
        if digest := options.get("vocab_file"):
            words = session.value(f"select list(word) from {model.schema}.vocabulary")
            options["vocab_file"] = KnownWords(words, digest)
        return Training(
            model.order, model.smoothing, chooses_order=chooses_order, is_recorded=True, **options
        )

    def __post_init__(self) -> None:
        check_integer("order", self.order, 1, MAX_ORDER)
        check_choice("smoothing", self.smoothing, SMOOTHERS)
        if self.k is not None and self.smoothing != "add-k":
            raise UsageError("`k=` belongs to `smoothing='add-k'`.")
        if self.k is not None and not 1e-30 <= self.k <= 1e30:
            raise UsageError(f"`k=` must be from 1e-30 to 1e30, not {self.k}.")
        if self.by is not None:
            check_text("`by=`", self.by)
        for name, limit in [("min_count", self.min_count), ("max_vocab", self.max_vocab)]:
            if limit is not None:
                check_integer(name, limit, 1)
                if self.vocab_file is not None:
                    raise UsageError(
                        f"`vocab_file=` is the vocabulary exactly; leave out `{name}=`."
                    )
        if self.chooses_order and self.prune:
            raise UsageError("`prune=` has a count for each order, so with `by=`, give `order=`.")
        if any(self.thresholds) and self.smoother.family is Family.NEITHER:
            raise UsageError(f"{self.smoothing} does not back off, so it cannot be pruned.")

    @property
    def smoother(self) -> Smoother:
        return SMOOTHERS[self.smoothing]

    @property
    def is_group(self) -> bool:
        return self.by is not None

    def revisions_of(self, corpus: CorpusRecord) -> tuple[Revision, ...]:
        """Returns the revisions of the corpus whose change makes the model stale."""
        revisions = [corpus.revision]
        if self.by == "source" or "source" in (self.where or "").lower():
            revisions.append(corpus.names_revision)
        return tuple(Revision(corpus.name, revision) for revision in revisions)

    @property
    def formulas(self) -> list[str]:
        """The smoother's two selects: its discounts and its discounted probabilities."""
        text = render(f"build/smoothers/{self.smoothing.replace('-', '_')}.sql")
        return re.sub("--.*", "", text).split(";")[:2]

    @property
    def is_pruned(self) -> bool:
        return any(self.thresholds)

    @property
    def thresholds(self) -> list[int]:
        """For each order, the highest count that is dropped. The last one given goes on."""
        given: Sequence[Any] = self.prune or [0]
        if isinstance(given, str):
            given = [
                int(part) if part.isdecimal() else part for part in given.replace(",", " ").split()
            ]
        counts = [check_integer("prune", count, 0) for count in given or [0]]
        if len(counts) > self.order or counts != sorted(counts):
            example = {1: "0", 2: "0,1"}.get(self.order, "0,0,1")
            raise UsageError(
                "`prune=` takes a count for each order at most, never falling. "
                f"The model has order {self.order}, so it takes the likes of {example}."
            )
        if counts[0] and not self._MAY_PRUNE_WORDS:
            raise UsageError(
                "`prune=` starts at 0. To drop rare words, use `min_count=` in `store.train()`."
            )
        return counts + counts[-1:] * (self.order - len(counts))

    def row(self) -> dict[str, Any]:
        """The table `settings`. Only the flags of `lmplz` change those after the word list."""
        return {
            "k": float(self.k or 1),
            "min_count": 0 if self.vocab_file is not None else self.min_count or 1,
            "max_vocab": self.max_vocab or _NO_LIMIT,
            "has_word_list": self.vocab_file is not None,
            "prunes_words": False,
            "interpolates_unigrams": True,
            "vocab_pad": 0,
            "fallback_1": 0.5,
            "fallback_2": 1.0,
            "fallback_3": 1.5,
        }

    def words(self, session: Session, tokenizer: Tokenizer, store: Path | None) -> list[str]:
        """Returns the words that the user lists, as the tokenizer normalises them."""
        if self.vocab_file is None:
            return []
        if isinstance(self.vocab_file, KnownWords):
            return self.vocab_file.words
        refuse_store(name := os.fspath(self.vocab_file), store)
        select = f"select {tokenizer.schema}.normalised(word) as word from _lm_listed"
        with session.holding("_lm_listed", pa.table({"word": vocabulary_in(name)})):
            return sorted({word for (word,) in session.rows(select) if word})

    def tables(
        self, session: Session, tokenizer: Tokenizer, store: Path | None
    ) -> dict[str, pa.Table]:
        thresholds = [-1, *self.thresholds[1:]]  # A word goes by `min_count`, and may have none.
        thresholds += [0] * (MAX_ORDER - self.order)  # In case another order is chosen.
        words = pa.array(self.words(session, tokenizer, store), pa.string())
        return {
            "settings": pa.Table.from_pylist([self.row()]),
            "thresholds": pa.table({"n": range(1, MAX_ORDER + 1), "threshold": thresholds}),
            "listed_words": pa.table({"word": words}),
        }

    def recorded(self, tables: dict[str, pa.Table]) -> dict[str, Any]:
        """What `models.options` shows: all that makes this model differ from a plain one."""
        options = {
            "k": float(self.k or 1) if self.smoothing == "add-k" else None,
            "prune": self.thresholds if self.is_pruned else None,
            "min_count": self.min_count and int(self.min_count),
            "max_vocab": self.max_vocab and int(self.max_vocab),
            "where": self.where,
            "by": self.by,
            "order": "chosen" if self.chooses_order else None,
        }
        if isinstance(self.vocab_file, KnownWords):
            options["vocab_file"] = self.vocab_file.digest
        elif self.vocab_file is not None:
            words = "\n".join(tables["listed_words"]["word"].to_pylist())
            options["vocab_file"] = f"sha256:{hashlib.sha256(words.encode()).hexdigest()[:16]}"
        return {name: value for name, value in options.items() if value is not None}
