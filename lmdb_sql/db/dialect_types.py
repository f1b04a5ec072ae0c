"""DuckDB's names for SQLAlchemy's types and back, and the values that need converting."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from sqlalchemy import Column, Dialect, exc, types
from sqlalchemy.dialects import postgresql
from sqlalchemy.sql.compiler import GenericTypeCompiler
from sqlalchemy.sql.operators import getitem

from lmdb_sql.core.templates import literal

Processor = Callable[[Any], Any]
MAX_DECIMAL_DIGITS = 38


class Native(types.Indexable, types.UserDefinedType[Any]):
    """A type that SQLAlchemy lacks, such as a STRUCT or a MAP, under DuckDB's name for it."""

    cache_ok = True
    hashable = False

    class Comparator(types.Indexable.Comparator[Any], types.UserDefinedType.Comparator[Any]):
        def _setup_getitem(self, index: Any) -> Any:
            return getitem, index, Native("ANY")

    comparator_factory = Comparator

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **options: Any) -> str:
        return self.name

    def coerce_compared_value(self, op: Any, value: Any) -> types.TypeEngine[Any]:
        return types.NullType()


class WideInteger(types.UserDefinedType[int]):
    """Not an `Integer`, which pandas would wrap around into 64 signed bits."""

    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def python_type(self) -> type[int]:
        return int

    def get_col_spec(self, **options: Any) -> str:
        return self.name

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], int | None]:
        # A BIGNUM arrives as text.
        return lambda value: None if value is None else int(value)


class TypeCompiler(GenericTypeCompiler):
    def visit_FLOAT(self, type_: Any, **options: Any) -> str:
        # DuckDB's bare FLOAT has 24 bits, and Python's has 53.
        return "REAL" if type_.precision and type_.precision <= 24 else "DOUBLE"

    def visit_NUMERIC(self, type_: Any, **options: Any) -> str:
        # DuckDB's bare DECIMAL rounds to three places.
        if type_.precision is not None:
            return f"DECIMAL({type_.precision}, {type_.scale or 0})"
        if type_.scale is not None:
            return f"DECIMAL(38, {type_.scale})"
        if isinstance(options.get("type_expression"), Column):
            raise exc.CompileError(
                "DuckDB rounds decimals to a fixed scale. Give one, as in Numeric(18, 2)."
            )
        return "DECIMAL(38, 18)"

    def visit_TIMESTAMP(self, type_: Any, **options: Any) -> str:
        return "TIMESTAMPTZ" if type_.timezone else "TIMESTAMP"

    def visit_TIME(self, type_: Any, **options: Any) -> str:
        return "TIMETZ" if type_.timezone else "TIME"

    def visit_INTERVAL(self, type_: Any, **options: Any) -> str:
        return "INTERVAL"

    def visit_BLOB(self, type_: Any, **options: Any) -> str:
        return "BLOB"

    def visit_TEXT(self, type_: Any, **options: Any) -> str:
        return self.visit_VARCHAR(type_, **options)

    def visit_JSON(self, type_: Any, **options: Any) -> str:
        return "JSON"

    def visit_ARRAY(self, type_: Any, **options: Any) -> str:
        return self.process(type_.item_type, **options) + "[]" * (type_.dimensions or 1)

    def visit_enum(self, type_: Any, **options: Any) -> str:
        if not type_.native_enum:
            return super().visit_enum(type_, **options)
        return f"ENUM({', '.join(map(literal, type_.enums))})"

    visit_DECIMAL = visit_NUMERIC
    visit_DATETIME = visit_TIMESTAMP
    visit_BINARY = visit_VARBINARY = visit_BLOB
    visit_CLOB = visit_NCLOB = visit_TEXT


# The small unsigned types map to the narrowest signed one that holds them.
_PLAIN: dict[str, Callable[[], types.TypeEngine[Any]]] = {
    "BIGINT": types.BIGINT,
    "BLOB": types.BLOB,
    "BOOLEAN": types.BOOLEAN,
    "DATE": types.DATE,
    "DOUBLE": types.DOUBLE,
    "FLOAT": types.REAL,
    "INTEGER": types.INTEGER,
    "INTERVAL": types.Interval,
    "JSON": types.JSON,
    "SMALLINT": types.SMALLINT,
    "TIME": types.TIME,
    "TIME WITH TIME ZONE": partial(types.TIME, timezone=True),
    "TIMESTAMP": types.TIMESTAMP,
    "TIMESTAMP WITH TIME ZONE": partial(types.TIMESTAMP, timezone=True),
    "TIMESTAMP_MS": types.TIMESTAMP,
    "TIMESTAMP_S": types.TIMESTAMP,
    "TINYINT": types.SMALLINT,
    "UINTEGER": types.BIGINT,
    "USMALLINT": types.INTEGER,
    "UTINYINT": types.SMALLINT,
    "UUID": types.UUID,
    "VARCHAR": types.VARCHAR,
}


def type_named(name: str) -> types.TypeEngine[Any]:
    """The SQLAlchemy type for a name as DuckDB's catalog prints it."""
    if name in _PLAIN:
        return _PLAIN[name]()
    if name in ("UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM"):
        return WideInteger(name)
    if match := re.fullmatch(r"(.+?)((?:\[\])+)", name, re.DOTALL):
        return postgresql.ARRAY(type_named(match[1]), dimensions=len(match[2]) // 2)
    if match := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", name):
        return types.DECIMAL(int(match[1]), int(match[2]))
    if re.fullmatch(r"ENUM\(.*\)", name, re.DOTALL):
        labels = re.findall(r"'((?:[^']|'')*)'", name)
        return types.Enum(*(label.replace("''", "'") for label in labels))
    return Native(name)


class Numeric(types.Numeric[Any]):
    def bind_processor(self, dialect: Dialect) -> Processor:
        def process(value: Any) -> Any:
            # DuckDB would take a longer Decimal as a DOUBLE; text is rounded only to the column.
            if isinstance(value, Decimal):
                text = format(value, "f")
                if sum(map(str.isdigit, text)) > MAX_DECIMAL_DIGITS:
                    return text
            return value

        return process

    def result_processor(self, dialect: Dialect, coltype: object) -> Processor:
        # A quotient arrives as a float, even one of decimals.
        convert: Processor = (lambda value: Decimal(str(value))) if self.asdecimal else float
        return lambda value: None if value is None else convert(value)


class Interval(postgresql.INTERVAL):
    @classmethod
    def adapt_emulated_to_native(cls, impl: Any, **kw: Any) -> Any:  # type: ignore[override]
        return cls()

    def literal_processor(self, dialect: Dialect) -> Processor:
        return lambda value: (
            f"INTERVAL '{value.days} days {value.seconds} seconds {value.microseconds} us'"
        )


class _SentAsPath:
    def bind_processor(self, dialect: Dialect) -> Processor:
        return _json_path

    def literal_processor(self, dialect: Dialect) -> Processor:
        return lambda steps: literal(_json_path(steps))


class JSONPath(_SentAsPath, types.JSON.JSONPathType):
    pass


class JSONIndex(_SentAsPath, types.JSON.JSONIndexType):
    """It is sent as a path of one step, since DuckDB reads a bare key such as `$ref` as a path."""


def _json_path(steps: int | str | Sequence[int | str]) -> str:
    path = "$"
    for step in [steps] if isinstance(steps, int | str) else steps:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += '."{}"'.format(step.replace("\\", "\\\\").replace('"', '\\"'))
    return path


CONVERSIONS: dict[type[types.TypeEngine[Any]], type[types.TypeEngine[Any]]] = {
    types.ARRAY: postgresql.ARRAY,
    # Before SQLAlchemy 2.1, a Float is a Numeric.
    types.Float: types.Float,
    types.Interval: Interval,
    types.JSON.JSONIndexType: JSONIndex,
    types.JSON.JSONIntIndexType: JSONIndex,
    types.JSON.JSONStrIndexType: JSONIndex,
    types.JSON.JSONPathType: JSONPath,
    types.Numeric: Numeric,
}
