"""Where DuckDB's queries differ from PostgreSQL's."""

# mypy: allow-untyped-calls

from typing import Any

from sqlalchemy import Sequence, types
from sqlalchemy.dialects.postgresql.base import PGCompiler
from sqlalchemy.sql.compiler import IdentifierPreparer

from lmdb_sql.db.dialect_type_names import WideInteger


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
    return "nextval('{}')".format(preparer.format_sequence(sequence).replace("'", "''"))
