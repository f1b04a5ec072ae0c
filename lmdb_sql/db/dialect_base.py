"""What DuckDB can do, in SQLAlchemy's terms."""

from typing import Any

import duckdb
from sqlalchemy.engine.interfaces import ExecuteStyle

from lmdb_sql.db import dialect_driver
from lmdb_sql.db.dialect_reflection import Reflection
from lmdb_sql.db.dialect_statements import (
    DefinitionCompiler,
    ExecutionContext,
    Preparer,
    StatementCompiler,
)
from lmdb_sql.db.dialect_types import CONVERSIONS, TypeCompiler


class DuckDBDialect(Reflection):
    name = "lmdb_duckdb"
    driver = "duckdb"

    statement_compiler = StatementCompiler
    ddl_compiler = DefinitionCompiler
    type_compiler_cls = TypeCompiler
    preparer = Preparer
    execution_ctx_cls = ExecutionContext
    colspecs = CONVERSIONS

    supports_statement_cache = True
    supports_comments = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_native_enum = True
    supports_native_uuid = True
    returns_native_bytes = True
    div_is_floordiv = False

    supports_sequences = True
    sequences_optional = True
    preexecute_autoincrement_sequences = True
    postfetch_lastrowid = False
    insert_returning = update_returning = delete_returning = True
    update_returning_multifrom = delete_returning_multifrom = True

    supports_default_values = True
    supports_empty_insert = False
    supports_multivalues_insert = True
    # Many rows to a statement: a statement for each row is several times slower.
    use_insertmanyvalues = use_insertmanyvalues_wo_returning = True

    # Read by PostgreSQL's compiler and by the type JSON.
    _backslash_escapes = _supports_jsonb_subscripting = False
    _json_serializer = _json_deserializer = None

    @classmethod
    def import_dbapi(cls) -> Any:
        return dialect_driver

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        earlier = max(cursor.rowcount, 0)
        cursor.execute(statement, parameters)
        # SQLAlchemy would report only the last batch, and `to_sql` returns that number.
        if context and context.execute_style is ExecuteStyle.INSERTMANYVALUES:
            cursor.rowcount += earlier

    def get_isolation_level_values(self, dbapi_conn: Any) -> Any:
        return ["AUTOCOMMIT", "REPEATABLE READ"]

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        return "AUTOCOMMIT" if dbapi_connection.autocommit else "REPEATABLE READ"

    def set_isolation_level(self, dbapi_connection: Any, level: Any) -> None:
        dbapi_connection.autocommit = level == "AUTOCOMMIT"

    def _get_default_schema_name(self, connection: Any) -> str:
        return "main"

    def _get_server_version_info(self, connection: Any) -> tuple[int, ...]:
        return tuple(map(int, duckdb.__version__.split(".")[:3]))
