"""Evaluates an expression on documents, with the fields of their metadata as columns."""

import re
from difflib import get_close_matches

from lmdb_sql.core.errors import NotFoundError, QueryError, UsageError
from lmdb_sql.core.reporting import counted, log
from lmdb_sql.core.templates import quote, render
from lmdb_sql.corpus.expressions import Expression, Use, parsed
from lmdb_sql.corpus.times import read_times
from lmdb_sql.db.session import Session

# SQL writes these functions without brackets, so the parser takes them for columns.
_CLOCKS = re.compile(r"current_(date|time|timestamp)|localtime(stamp)?")
_UNKNOWN_COLUMN = re.compile(r'Referenced column "(.*?)" (?:was )?not found')


def fields_of(session: Session, documents: str = "_lm_documents") -> list[str]:
    select = f"select distinct unnest(json_keys(metadata)) from {documents} order by 1"
    return [field for (field,) in session.rows(select)]


def no_such_field(name: str, fields: list[str]) -> NotFoundError:
    spelled = {field.lower(): field for field in fields}
    if near := get_close_matches(name.lower(), spelled):
        advice = f"Did you mean {' or '.join(repr(spelled[one]) for one in near)}?"
    else:
        advice = f"They have: {', '.join(fields[:50])}." if fields else "Only rows of tables do."
    return NotFoundError(f"No document has a field {name!r} in its metadata. {advice}")


def read_cells(session: Session, field: str) -> None:
    """Fills `_lm_cells` (document_id, value) with one field of `_lm_documents`, as text."""
    select = "select document_id, _lmdb.field(metadata, $field) as value from _lm_documents"
    session.run(f"create or replace temporary table _lm_cells as {select}", field=field)


def evaluate(
    session: Session, parameter: str, given: str, statement: str, is_recorded: bool = False
) -> None:
    """Runs `statement`, in which `{expression}` is what was given and `{documents}` has its fields.

    The documents are those of `_lm_documents`. An expression that a model has recorded may name a
    field whose documents have since been removed, so there an unknown field is NULL.
    """
    expression = parsed(session, parameter, given)
    if not is_recorded:
        _check_paths(session, expression.paths)
    # An error ends a transaction, so the fields are listed before one can happen.
    fields = fields_of(session) if expression.names.keys() - {"metadata", "document_id"} else []
    documents = "from _lm_documents"
    for number, name in enumerate(_named_fields(session, expression, fields, is_recorded)):
        read_cells(session, name)
        select = f"select document_id, {_typed(session, name, expression.names[name])} as value"
        cells = f"_lm_field_{number}"
        session.run(
            f"create or replace temporary table {cells} as {select} from _lm_cells as cells"
        )
        column = f"select document_id, value as {quote(name)} from {cells}"
        documents += f" inner join ({column}) using (document_id)"
    try:
        session.run(
            statement.format(expression=expression.sql, documents=f"({documents}) as documents")
        )
    except QueryError as error:
        if unknown := _UNKNOWN_COLUMN.search(str(error)):
            raise no_such_field(unknown[1], fields) from None
        cause = str(error).partition("\n\nLINE")[0]
        if "type" in cause:
            cause += "\nA field is always text if it is written as metadata->>'name'."
        kind = "condition" if parameter == "where" else "expression"
        raise QueryError(
            f"The `{parameter}=` {kind} failed on the view `documents`. {cause}"
        ) from None


def _check_paths(session: Session, paths: list[str]) -> None:
    for path in paths:
        select = "select bool_or(json_exists(metadata, $path)) from _lm_documents"
        if session.value(select, path=path) is False:
            raise no_such_field(re.sub(r"^(\$\.|/)", "", path), fields_of(session))


def _named_fields(
    session: Session, expression: Expression, fields: list[str], is_recorded: bool
) -> list[str]:
    """The columns of `documents` come first. Other names may belong to a subquery."""
    columns = {name for name, *_ in session.rows("describe _lm_documents")}
    names = [name for name in expression.names if name not in columns]
    if is_recorded:
        return [name for name in names if not _CLOCKS.fullmatch(name)]
    for field in fields:
        if field.lower() in columns & expression.names.keys():
            log.info(
                "%s means the column of `documents`. The field is metadata->>%r.", field, field
            )
    return [name for name in names if name in map(str.lower, fields)]


def _typed(session: Session, name: str, uses: set[Use]) -> str:
    """The SQL that gives `cells.value` its type. The field's use decides, or else its values."""
    if uses <= {"any", "text"}:
        return "value"
    [kind] = session.rows(render("corpus/fields/kind.sql"))
    typed, others = "value", None
    if "number" in uses or (kind.cells and kind.is_numeric):
        number = f"try_cast(value as {kind.number_type})"
        typed = f"case when isfinite(try_cast(value as double)) then {number} end"
        others = kind.other_values and (
            f"{counted(kind.other_values, 'value')} other than numbers",
            kind.other_value,
        )
    elif not kind.cells:
        return "null"
    elif kind.is_boolean:
        typed = "try_cast(value as boolean)"
    elif kind.has_digits and (times := read_times(session, name)).are_most:
        typed, others = (
            times.expression(),
            times.unreadable and ("values other than times", times.unreadable),
        )
    if typed != "value" and "text" in uses:
        raise UsageError(
            f"The field {name!r} is used both as text and by its type. Where you mean its text, "
            f"write metadata->>{name!r}."
        )
    if others:
        log.warning("%r has %s, such as %r. Those count as NULL.", name, others[0], others[1][:60])
    return typed
