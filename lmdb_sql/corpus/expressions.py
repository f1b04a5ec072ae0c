"""A user's SQL expression, and what DuckDB's parser finds in it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.options import check_text
from lmdb_sql.db.session import Session

# "any" is a test that suits every type: for NULL, or for equality with a string.
Use = Literal["number", "text", "any", "other"]
Node = dict[str, Any]

_EXTRACTORS = ("->>", "->", "json_extract", "json_extract_string")
_EQUALITIES = ["COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN"]
_EQUALITIES += ["COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM"]
_TEXT_FUNCTIONS = re.compile(
    r"!?~~\*?|\^@|(not_)?i?like_escape|(starts|ends)_with|prefix|suffix|contains|len(gth)?|lower"
    r"|upper|left|right|substr(ing)?|[lr]?trim|[lr]pad|replace|instr|position|strpos|regexp_\w+"
    r"|split(_part)?|str(ing)?_split\w*|(try_)?strptime"
)
_ZONED = re.compile("timestamptz|timestamp with time zone|timestamp_tz", re.IGNORECASE)
# Equality with one of these means the date or the truth value, however the field spells it.
_TYPED = re.compile(r"\d{4}-\d\d-\d\d|true|false", re.IGNORECASE)


class Expression(NamedTuple):
    sql: str
    names: dict[str, set[Use]]
    """The columns that it names, in lower case, and what it compares each with."""
    paths: list[str]
    """What it extracts from `metadata`."""


def parsed(session: Session, parameter: str, given: str) -> Expression:
    """It must be one expression, so that no second statement can ride along."""
    import duckdb

    try:
        sql = str(duckdb.SQLExpression(check_text(f"`{parameter}=`", given)))
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        wanted = "one SQL condition" if parameter == "where" else "a field or one SQL expression"
        raise UsageError(f"`{parameter}=` must be {wanted} on `documents`. {cause}") from None
    # The line break ends a comment at the end of the expression.
    sql = f"({sql}\n)"
    tree = session.value("select json_serialize_sql(cast($sql as varchar))", sql=f"select {sql}")
    names: dict[str, set[Use]] = defaultdict(set)
    paths = []
    for node in _nodes(json.loads(tree)):
        operands = list(_nodes_below(node))
        for name in filter(None, map(_name, operands)):
            names[name].add(_use(node, operands))
        extracts = node.get("function_name") in _EXTRACTORS or node.get("class") == "LAMBDA"
        if extracts and len(operands) == 2 and _name(operands[0]) == "metadata":
            paths += [path] if isinstance(path := _constant(operands[1]), str) else []
    return Expression(sql, dict(names), paths)


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for operand in _nodes_below(node):
        yield from _nodes(operand)


def _nodes_below(tree: Node | list[Any]) -> Iterator[Node]:
    """The nearest expressions within a part of the syntax tree."""
    for part in tree.values() if isinstance(tree, dict) else tree:
        if isinstance(part, dict) and "class" in part:
            yield part
        elif isinstance(part, dict | list):
            yield from _nodes_below(part)


def _name(node: Node) -> str | None:
    parts: list[str] = [part.lower() for part in node.get("column_names", [])]
    return parts[parts[0] == "documents" and len(parts) > 1] if parts else None


def _constant(node: Node) -> object:
    """DuckDB writes a constant in one of two ways, by the storage version of the store."""
    if literal := node.get("literal"):
        is_number = literal["kind"] in ("INTEGER", "NUMERIC")
        return 0 if is_number else literal["text"] if literal["kind"] == "STRING" else None
    return node["value"].get("value") if node["class"] == "CONSTANT" else None


def _use(node: Node, operands: list[Node]) -> Use:
    kinds = {type(_constant(operand)) for operand in operands}
    operator, function = node.get("type", ""), node.get("function_name", "")
    # A number of more than 64 bits is a pair of halves.
    has_number = bool(kinds & {int, float, dict})
    if has_number and (operator.startswith("COMPARE_") or function in ("*", "/", "//", "%")):
        return "number"
    # Our own reading of a time drops its zone, so a cast that asks for the zone gets the text.
    has_zone = node.get("class") == "CAST" and _ZONED.search(json.dumps(node["cast_type"]))
    if _TEXT_FUNCTIONS.fullmatch(function) or operator == "ARRAY_SLICE" or has_zone:
        return "text"
    if any(isinstance(one, str) and _TYPED.fullmatch(one) for one in map(_constant, operands)):
        return "other"
    tests_null = operator in ("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL")
    return "any" if tests_null or (operator in _EQUALITIES and str in kinds) else "other"
