"""CREATE and DROP. DuckDB has no SERIAL, so a key that counts up gets a sequence of its own."""

# mypy: allow-untyped-calls

from typing import Any

from sqlalchemy import Column, Sequence, Table
from sqlalchemy.sql.compiler import DDLCompiler


class DefinitionCompiler(DDLCompiler):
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
