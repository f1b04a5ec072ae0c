"""What happens around a statement: sequences that are read first, and batches of inserts."""

# mypy: allow-untyped-calls

from typing import Any

from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.engine.interfaces import ExecuteStyle

from lmdb_sql.db.dialect_ddl import key_sequence
from lmdb_sql.db.dialect_statements import nextval


class ExecutionContext(DefaultExecutionContext):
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
