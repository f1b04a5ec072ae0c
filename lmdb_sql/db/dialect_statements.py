"""Writes and runs statements, where DuckDB differs from PostgreSQL or from the standard."""

# mypy: allow-untyped-calls

from typing import Any

from sqlalchemy import Column, Sequence, Table, types
from sqlalchemy.dialects.postgresql.base import PGCompiler
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.engine.interfaces import ExecuteStyle
from sqlalchemy.sql.compiler import DDLCompiler, IdentifierPreparer

from lmdb_sql.core.templates import literal
from lmdb_sql.db.dialect_types import WideInteger


class Preparer(IdentifierPreparer):
    def quote(self, ident: str, force: Any = None) -> str:
        """Quotes every name: DuckDB's keywords grow, and it ignores case in quotes too."""
        return ident if getattr(ident, "quote", None) is False else self.quote_identifier(ident)


class StatementCompiler(PGCompiler):
    def visit_floordiv_binary(self, binary: Any, operator: Any, **options: Any) -> Any:
        operands = (binary.left, binary.right)
        if not all(isinstance(side.type, types.Integer | WideInteger) for side in operands):
            return super().visit_floordiv_binary(binary, operator, **options)
        # FLOOR(a / b) would pass through a DOUBLE, and DuckDB's // rounds towards zero.
        a, b = (f"({self.process(side, **options)})" for side in operands)
        return f"({a} // {b} - CAST(sign({a} % {b}) = -sign({b}) AS INTEGER))"

    def visit_bitwise_xor_op_binary(self, binary: Any, operator: Any, **options: Any) -> str:
        left, right = (self.process(side, **options) for side in (binary.left, binary.right))
        return f"xor({left}, {right})"

    def visit_json_path_getitem_op_binary(self, *arguments: Any, **options: Any) -> Any:
        return self.visit_json_getitem_op_binary(*arguments, **options)

    def visit_sequence(self, sequence: Sequence, **kw: Any) -> str:  # type: ignore[override]
        return nextval(sequence, self.preparer)


def nextval(sequence: Sequence, preparer: IdentifierPreparer) -> str:
    return f"nextval({literal(preparer.format_sequence(sequence))})"


class DefinitionCompiler(DDLCompiler):
    """DuckDB has no SERIAL, so a key that counts up gets a sequence of its own."""

    def visit_create_table(self, create: Any, **options: Any) -> str:
        table = create.element
        statement: str = super().visit_create_table(create, **options)
        if (sequence := key_sequence(table)) is None:
            return statement
        temporary = any("TEMP" in prefix.upper() for prefix in table._prefixes)
        identity = table.autoincrement_column.identity
        # A table that was dropped by plain SQL has left its sequence behind.
        return (
            f"CREATE {'TEMPORARY ' if temporary else ''}SEQUENCE IF NOT EXISTS"
            f" {self.preparer.format_sequence(sequence)}"
            f" {self.get_identity_options(identity) if identity else ''};{statement}"
        )

    def visit_drop_table(self, drop: Any, **options: Any) -> str:
        statement: str = super().visit_drop_table(drop, **options)
        # DuckDB forgets a sequence's OWNED BY when the file is closed.
        if (sequence := key_sequence(drop.element)) is None:
            return statement
        return f"{statement};\nDROP SEQUENCE IF EXISTS {self.preparer.format_sequence(sequence)}"

    def get_column_default_string(self, column: Column[Any]) -> str | None:
        if column is column.table.autoincrement_column and (sequence := key_sequence(column.table)):
            return self.sql_compiler.process(sequence)
        return super().get_column_default_string(column)


def key_sequence(table: Table) -> Sequence | None:
    """The sequence for the table's integer key, unless the key has a default of its own."""
    key = table.autoincrement_column
    if key is None or (key.server_default is not None and key.identity is None):
        return None
    if key.default is not None and not getattr(key.default, "optional", False):
        return None
    return Sequence(f"{table.name}_{key.name}_seq", schema=table.schema)


class ExecutionContext(DefaultExecutionContext):
    """Reads sequences ahead of a statement, and sizes the batches of an insert."""

    def pre_exec(self) -> None:
        if self.execute_style is not ExecuteStyle.INSERTMANYVALUES:
            return
        table = self.compiled.compile_state.dml_table  # type: ignore[union-attr]
        # DuckDB refuses a row whose parent arrives in the same statement.
        if any(_refers_to(key, table) for key in table.foreign_keys):
            singly = {"insertmanyvalues_page_size": 1}
            self.execution_options = self.execution_options.union(singly)

    def fire_sequence(self, seq: Any, type_: Any) -> Any:
        return self._execute_scalar(f"SELECT {nextval(seq, self.identifier_preparer)}", type_)

    def get_insert_default(self, column: Any) -> Any:
        """Draws a key beforehand, for a table that has turned RETURNING off."""
        if column.primary_key and column is column.table.autoincrement_column:
            if sequence := key_sequence(column.table):
                return self.fire_sequence(sequence, column.type)
            if column.default is None:
                default = self.dialect.ddl_compiler(self.dialect, None)  # type: ignore[arg-type]
                query = f"SELECT {default.get_column_default_string(column) or 'NULL'}"
                return self._execute_scalar(query, column.type)
        return super().get_insert_default(column)


def _refers_to(key: Any, table: Any) -> bool:
    # By name, since the table that a key refers to need not have been declared.
    return bool(key.target_fullname.split(".")[-2:-1] == [table.name])
