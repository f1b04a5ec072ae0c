"""The types whose values need converting on their way to DuckDB or back."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import Dialect, types
from sqlalchemy.dialects import postgresql

Processor = Callable[[Any], Any]

MAX_DECIMAL_DIGITS = 38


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


class JSONPath(types.JSON.JSONPathType):
    def bind_processor(self, dialect: Dialect) -> Processor:
        return _json_path

    def literal_processor(self, dialect: Dialect) -> Processor:
        return lambda steps: "'{}'".format(_json_path(steps).replace("'", "''"))


class JSONIndex(types.JSON.JSONIndexType):
    """Sent as a path of one step, since DuckDB reads a bare key such as `$ref` as a path."""

    def bind_processor(self, dialect: Dialect) -> Processor:
        return _json_path

    def literal_processor(self, dialect: Dialect) -> Processor:
        return JSONPath().literal_processor(dialect)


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
