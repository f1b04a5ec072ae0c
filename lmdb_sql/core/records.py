"""What the catalog says of a corpus and of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from lmdb_sql.core.constants import ROOT
from lmdb_sql.core.errors import NotFoundError, UsageError
from lmdb_sql.core.fields import field_text
from lmdb_sql.core.reporting import log
from lmdb_sql.core.smoothers import KINDS, MIXED, PRUNED, SMOOTHERS, Family
from lmdb_sql.core.templates import quote
from lmdb_sql.core.tokenizers import Tokenizer

Label = str | int | float
_LABELS_SHOWN = 20


@dataclass(frozen=True)
class CorpusRecord:
    name: str
    corpus_id: int
    tokenizer: Tokenizer
    revision: str
    names_revision: str
    """Changes with the name of any document's source."""


class Revision(NamedTuple):
    """A corpus, as it was when a model was made from it."""

    corpus: str | None
    revision: str


class Member(NamedTuple):
    """One model of a group."""

    member_id: int
    label: str
    documents: int
    ngrams: list[int]


@dataclass(frozen=True)
class ModelRecord:
    name: str
    storage: str
    corpus: str | None
    tokenizer: Tokenizer
    order: int
    smoothing: str
    options: dict[str, Any]
    ngrams: list[int] = field(default_factory=list)
    corpus_revisions: tuple[Revision, ...] = ()
    is_stale: bool = False
    needs_refresh: bool = False
    """Whether it is stale, and for another reason than that a corpus is gone."""
    is_trie: bool = True
    """Only an external model of format 0001 is not, until its files are written anew."""
    members: tuple[Member, ...] = ()
    """Of a group that was found by its name, in the order of their ids."""
    member: Member | None = None
    """The one that is asked."""

    @property
    def is_group(self) -> bool:
        return "by" in self.options

    def is_made_from(self, corpus: CorpusRecord) -> bool:
        """Whether it was trained on that corpus, or made from a model that was."""
        return corpus.name.lower() in ((one.corpus or "").lower() for one in self.corpus_revisions)

    @property
    def member_id(self) -> int:
        """The id of the empty context. A group has one only for a member."""
        if self.member:
            return self.member.member_id
        if self.is_group:
            raise UsageError(
                f"The model {self.name} has a member for each value of {self.options['by']}. Say "
                f"which with `label=`: {self._some_labels}."
            )
        return ROOT

    @property
    def label(self) -> str | None:
        return self.members[self.member_id - 1].label if self.is_group else None

    @property
    def own_ngrams(self) -> list[int]:
        return self.member.ngrams if self.member else self.ngrams

    @property
    def _some_labels(self) -> str:
        shown = ", ".join(repr(member.label[:60]) for member in self.members[:_LABELS_SHOWN])
        more = len(self.members) - _LABELS_SHOWN
        return f"{shown} and {more:,} more" if more > 0 else shown

    def labelled(self, label: Label | None) -> "ModelRecord":
        if label is None:
            return self
        if not self.is_group:
            raise UsageError(
                f"The model {self.name} was not trained with `by=`, so it takes no `label=`."
            )
        text = field_text(label)
        member = next((member for member in self.members if member.label == text), None)
        if member is None:
            raise NotFoundError(
                f"The model {self.name} has no label {text!r}. It has: {self._some_labels}."
            )
        return replace(self, member=member)

    @property
    def schema(self) -> str:
        """`storage`, as it is written in SQL. It is in another database while it has a dot."""
        return ".".join(map(quote, self.storage.split(".")))

    @property
    def is_draft(self) -> bool:
        """A draft is outside the store, and leaves the model of its name alone."""
        return "." in self.storage

    @property
    def family(self) -> Family:
        return KINDS[self.smoothing].family

    @property
    def backs_off(self) -> bool:
        return self.family is not Family.NEITHER

    @property
    def sums_to_one(self) -> bool:
        return not KINDS[self.smoothing].has_fixed_weight

    @property
    def word_ranking(self) -> str:
        """Without backing off, the words that were not seen after a context all tie."""
        return "log10_prob desc, word asc" if self.backs_off else "word asc"

    @property
    def is_trained(self) -> bool:
        return self.smoothing in SMOOTHERS

    @property
    def parts(self) -> list[str]:
        """The names of the models that it was mixed or pruned from."""
        if self.smoothing == PRUNED:
            return [self.options["model"]]
        return [*self.options["models"]] if self.smoothing == MIXED else []

    @property
    def external(self) -> str | None:
        """The folder of the model's Parquet files, if they are not in the store."""
        return self.options.get("external")

    @property
    def log_type(self) -> str:
        """Other models may hold the stored logarithm of 0, which needs more digits."""
        return "decimal(9, 7)" if self.is_trained else "decimal(12, 7)"

    @property
    def has_fragments(self) -> bool:
        """Whether a short fragment needs raw counts to get the answer of the shorter model."""
        return KINDS[self.smoothing].adjusts_counts and "prune" not in self.options


def warn_if_stale(model: ModelRecord) -> None:
    if model.needs_refresh:
        log.warning(
            "The model %s is stale: its corpus has changed since it was trained. "
            "`store.refresh()` brings it up to date.",
            model.name,
        )


def require_alike(models: Sequence[ModelRecord]) -> None:
    first = models[0]
    for model in models:
        if not model.tokenizer.splits_like(first.tokenizer):
            raise UsageError(
                f"{first.name} ({first.tokenizer}) and {model.name} ({model.tokenizer}) have "
                "different tokenizers, so their words do not mean the same."
            )


def require_arpa_rule(model: ModelRecord, action: str) -> None:
    if not (model.backs_off and model.sums_to_one):
        how = "backs off by a fixed factor" if model.backs_off else "does not back off"
        raise UsageError(
            f"The model {model.name} cannot be {action}: {model.smoothing} {how}, which ARPA's "
            "rule of back-off weights cannot express. Train it with kneser-ney, witten-bell, "
            "absolute or katz."
        )


def require_single(model: ModelRecord, action: str) -> None:
    if model.is_group:
        raise UsageError(
            f"The model {model.name} was trained with `by=`, and cannot be {action}. Train the one "
            "that you need by itself, with `where=`."
        )
