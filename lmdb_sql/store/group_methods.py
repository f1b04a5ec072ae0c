"""The questions that only a group answers: a model that was trained with `by`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from lmdb_sql.core.options import Paths, check_text
from lmdb_sql.core.results import Classification
from lmdb_sql.store import frames
from lmdb_sql.store.backend import Backend
from lmdb_sql.text.passages import Reading, ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa


def usual_prefix(added: Sequence[str], present: Sequence[str]) -> str:
    """Returns a prefix for new columns if their names are taken, as `label` usually is."""
    return "predicted_" if set(added) & {name.casefold() for name in present} else ""


class GroupMethods:
    backend: Backend

    @property
    def labels(self) -> list[str]:
        """Those of a group, in order. Any other model has none."""
        return [member.label for member in self.backend.record.members]

    @property
    def label(self) -> str | None:
        """That of the member, if this is one."""
        member = self.backend.record.member
        return member.label if member else None

    @overload
    def classify(
        self, text: str, *, uniform: bool = ..., all: Literal[False] = ..., explain: bool = ...
    ) -> Classification: ...
    @overload
    def classify(
        self, text: str, *, uniform: bool = ..., all: Literal[True], explain: bool = ...
    ) -> list[Classification]: ...
    def classify(
        self, text: str, *, uniform: bool = False, all: bool = False, explain: bool = False
    ) -> Classification | list[Classification]:
        """The likeliest label of a text, or with `all`, each. Without evidence, the label is None.

        `uniform` leaves out the labels' priors, and `explain` adds the words that decided.
        """
        texts = [check_text("The text", text)]
        table = self.classify_many(texts, uniform=uniform, all=all, explain=explain)
        found = [Classification(**row) for row in table.to_pylist()]
        return found if all else found[0]

    def classify_many(
        self,
        texts: Any,
        text_column: str | None = None,
        *,
        uniform: bool = False,
        all: bool = False,
        explain: bool = False,
        column_prefix: str | None = None,
    ) -> Any:
        """An Arrow table of text, label and prob. A table comes back with the last two added."""
        import pyarrow as pa

        from lmdb_sql.query.classifying import ClassifyOptions
        from lmdb_sql.store.labels import classified

        how, runs = ClassifyOptions(uniform, all, explain), frames.texts_in(texts, text_column)
        present = frames.column_names(texts) if frames.is_frame(texts) else ["text"]
        prefix = usual_prefix(how.columns, present) if column_prefix is None else column_prefix
        names = frames.named_apart(how.columns, present, prefix)
        table = pa.concat_tables(classified(self.backend, runs, how))
        added = table.select(how.columns).rename_columns(names)
        if frames.is_frame(texts):
            return frames.with_columns(texts, added, table["row"].to_numpy() if all else None)
        return added.add_column(0, "text", table["text"])

    def classify_files(
        self,
        paths: Paths,
        *,
        uniform: bool = False,
        all: bool = False,
        explain: bool = False,
        **reading: Unpack[Reading],
    ) -> Iterator["pa.Table"]:
        """`classify_many` for files, a table at a time. If they have the field that the model was
        trained by, a notice gives the accuracy and the confusions.
        """
        from lmdb_sql.query.classifying import ClassifyOptions
        from lmdb_sql.store.labels import marked

        runs = self.backend.passages(paths, ReadOptions.of(reading))
        tables = marked(self.backend, runs, ClassifyOptions(uniform, all, explain))
        return (table.drop_columns("row") for table in tables)
