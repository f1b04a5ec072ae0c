"""The questions that only a group answers: a model that was trained with `by`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from lmdb_sql.core.options import Paths, check_text
from lmdb_sql.core.records import Label
from lmdb_sql.core.results import Classification
from lmdb_sql.store import frames
from lmdb_sql.store.methods import QueryMethods
from lmdb_sql.text.passages import Reading, ReadOptions

if TYPE_CHECKING:
    import pyarrow as pa


class GroupMethods(QueryMethods):
    @property
    def labels(self) -> list[str]:
        """The labels of a group, in order. Any other model has none."""
        return [member.label for member in self.backend.record.members]

    @property
    def label(self) -> str | None:
        """The model's label if it is a member of a group, and otherwise None."""
        member = self.backend.record.member
        return member.label if member else None

    def member(self, label: Label) -> Self:
        """Returns one member of a group. Loaded members share the group's memory.

        Args:
            label: The member's label.
        """
        return type(self)(self.backend.member(label))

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
        """Returns the likeliest label of a text. The label is None if no word gives evidence.

        Args:
            text: The text, which may have several sentences.
            uniform: Whether to take all labels as equally common.
            all: Whether to give every label, likeliest first, and not only the likeliest.
            explain: Whether to add `words`, the words that most favoured the label.

        Examples:
            >>> import pyarrow as pa
            >>> rows = pa.table({"text": ["A fine day.", "A grim night."], "mood": ["glad", "sad"]})
            >>> _ = store.import_table(rows, corpus="moods")
            >>> store.train("moods", by="mood", order=1).classify("So grim.").label
            'sad'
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
        """Classifies many texts at once.

        For strings, it returns an Arrow table of `text`, `label` and `prob`. A table comes back as
        its own kind, with the last two added.

        Args:
            texts: Strings, or a pandas, Polars or Arrow table.
            text_column: The column of a table that has the text, if it is not called "text".
            uniform: Whether to take all labels as equally common.
            all: Whether to give every label, likeliest first, and not only the likeliest.
            explain: Whether to add `words`, the words that most favoured the label.
            column_prefix: Put before the names of the new columns. By default it is "predicted_" if
                one of those names is taken.
        """
        from lmdb_sql.query.classifying import ClassifyOptions
        from lmdb_sql.store.labels import classified

        how, runs = ClassifyOptions(uniform, all, explain), frames.texts_in(texts, text_column)
        tables = classified(self.backend, runs, how)
        return frames.answered(texts, how.columns, column_prefix, tables)

    def classify_files(
        self,
        paths: Paths,
        *,
        uniform: bool = False,
        all: bool = False,
        explain: bool = False,
        **reading: Unpack[Reading],
    ) -> Iterator["pa.Table"]:
        """Classifies the lines, paragraphs or rows of files, and yields tables.

        If the rows have the field that the group was trained by, a notice gives the accuracy and
        the commonest confusions.

        Args:
            paths: A file or a folder, or a list of them. "-" is standard input.
            uniform: Whether to take all labels as equally common.
            all: Whether to give every label, likeliest first, and not only the likeliest.
            explain: Whether to add `words`, the words that most favoured the label.
            **reading: How to read the files: `lines`, `encoding`, `input_format`, `text_column` and
                `sheet`.
        """
        from lmdb_sql.query.classifying import ClassifyOptions
        from lmdb_sql.store.labels import marked

        runs = self.backend.passages(paths, ReadOptions.of(reading))
        tables = marked(self.backend, runs, ClassifyOptions(uniform, all, explain))
        return (table.drop_columns("row") for table in tables)
