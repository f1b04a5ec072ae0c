"""The rows of a query on the user's own database: a DuckDB file, or any URL of SQLAlchemy's."""

import hashlib
import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from itertools import count, dropwhile
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

import duckdb
import pyarrow as pa
import sqlalchemy
from sqlalchemy.exc import DBAPIError, NoSuchModuleError, SQLAlchemyError

from lmdb_sql.core.errors import Error, InputError, UsageError
from lmdb_sql.files.arrow_tables import passages_of
from lmdb_sql.files.tables import passages
from lmdb_sql.text.passages import Passages, ReadOptions, Row

_ROWS_AT_ONCE = 1000
_SECRET_NAME = re.compile("pass|pwd|secret|token|key|credential", re.IGNORECASE)
# A password may stand within a value, as in ODBC's connection strings.
_SECRET_PART = re.compile(r"(?i)(?:pwd|password)\s*=\s*(\{.*?}|[^;]*)")
_SECRET_SETTING = re.compile(rf"(?:{_SECRET_NAME.pattern})\w*\s*=", re.IGNORECASE)
_FILE_URL = re.compile(r"(duckdb|sqlite)(\+\w+)?:///")
_SERVER_URL = re.compile(
    r"""
    [\w+]+://
    (?:
        (?P<user> [^:/?@;&=,\s]* )
        # A port and a setting, as in host:5432;password=a@b, are no password.
        (?: : (?! \d*[;&,\#\s][^@]*= ) [^/?@]* )?
        @
    )?
    (?P<place>
        (?: \[ [\w:.%]+ \] | [^:/?@;&=\#\s\[\]]* )
        (?: : \d* )?
        (?: / [^?@;&=]* )?
    )
    (?: \? (?P<options> [^@]* ) )?
    """,
    re.VERBOSE,
)
# On other databases, the only protection is that the transaction is never committed.
_READ_ONLY = dict.fromkeys(["mysql", "mariadb"], "set session transaction read only") | {
    "postgresql": "set default_transaction_read_only = on; set transaction read only",
    "oracle": "set transaction read only",
}
# The drivers agree on these types of PostgreSQL. Each has the OIDs of a value and of an array.
_PARSED_TYPES = {
    "bool": (16, 1000),
    "bpchar": (1042, 1014),
    "bytea": (17, 1001),
    "date": (1082, 1182),
    "float4": (700, 1021),
    "float8": (701, 1022),
    "int2": (21, 1005),
    "int4": (23, 1007),
    "int8": (20, 1016),
    "interval": (1186, 1187),
    "json": (114, 199),
    "jsonb": (3802, 3807),
    "name": (19, 1003),
    "numeric": (1700, 1231),
    "oid": (26, 1028),
    "text": (25, 1009),
    "time": (1083, 1183),
    "timestamp": (1114, 1115),
    "timestamptz": (1184, 1185),
    "timetz": (1266, 1270),
    "uuid": (2950, 2951),
    "varchar": (1043, 1015),
}
# The other built-in types, whose OIDs are below 10,000, stay text. Each driver has its own classes
# for ranges, records and addresses.
_OTHER_TYPES = tuple(set(range(1, 10_000)).difference(*_PARSED_TYPES.values()))
_TIME_TYPES = [oids for name, oids in _PARSED_TYPES.items() if name.startswith(("date", "time"))]
# Such a time stays text. One driver would fail on it, and the other would make up a value.
_BEYOND_PYTHON = re.compile(r"infinity|BC$|^24:|^\d{5}")
_DRIVER_PACKAGES = {
    name: name
    for name in ("cx_Oracle", "mariadb", "oracledb", "pg8000", "pymssql", "pymysql", "pyodbc")
} | {
    "MySQLdb": "mysqlclient",
    "mysql": "mysql-connector-python",
    "psycopg": '"psycopg[binary]"',
    "psycopg2": "psycopg2-binary",
}
_RESULT = "the query's result"


class Query:
    def __init__(self, source: str, query: str) -> None:
        self._url, self._query = _parsed(source), query.strip().rstrip("; \t\r\n")
        if not self._query:
            raise UsageError("The `query=` is empty.")
        url = self._url
        self.file: Path | None = None
        if url.get_backend_name() in ("duckdb", "sqlite"):
            self._place = url.database or ""
            self.file = _existing_file(self._place)
        else:
            parts = url.host, url.port, url.database
            self._place = str(sqlalchemy.URL.create(url.get_backend_name(), None, None, *parts))

    @property
    def name(self) -> str:
        """Shows a file as the user typed it, and a server without the user or the password."""
        return f"{self._place}#{self.digest}"

    @property
    def digest(self) -> str:
        """Tells it from other queries on its database, and outlasts a new password or driver.

        The query and the URL's options may hold secrets of their own, so they are never shown.
        """
        options = sorted(
            (key, [_SECRET_PART.sub("", value) for value in values])
            for key, values in self._url.normalized_query.items()
            if not _SECRET_NAME.search(key)
        )
        asked = json.dumps([self._url.username, options, " ".join(self._query.split())])
        return hashlib.sha256(asked.encode()).hexdigest()[:12]

    def read(self, options: ReadOptions) -> Iterator[Passages]:
        backend = self._url.get_backend_name()
        try:
            yield from self._from_duckdb(options) if backend == "duckdb" else self._fetched(options)
            return
        except Error:
            raise
        except ImportError as error:
            cause = _missing_driver(error)
        except NoSuchModuleError:
            cause = f"SQLAlchemy has no dialect {self._url.drivername}. Install one."
        except (
            SQLAlchemyError,
            duckdb.Error,
            pa.ArrowException,
            OSError,
            TypeError,
            ValueError,
        ) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip()
            if "valid DuckDB" in cause or "sqlite_scanner" in cause:
                cause = f"It is no DuckDB file. If it is SQLite's, give sqlite:///{self._place}."
        # This is raised outside `except`, or it would keep the driver's error and its secrets.
        message = f"Cannot read from {self._place}, so nothing was imported. {cause}"
        raise InputError(self._without_secrets(message))

    def _from_duckdb(self, options: ReadOptions) -> Iterator[Passages]:
        config = {"autoinstall_known_extensions": False, "python_enable_replacements": False}
        with duckdb.connect(
            f"duckdb:{self.file}", read_only=True, config=dict(config)
        ) as connection:
            connection.execute("set enable_progress_bar = false")
            kinds = [statement.type for statement in connection.extract_statements(self._query)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise UsageError("The `query=` must be one SELECT.")
            reader = connection.sql(self._query).to_arrow_reader(_ROWS_AT_ONCE)
            _check_columns(reader.schema.names)
            yield from passages_of(reader.schema, reader, _RESULT, options)

    def _fetched(self, options: ReadOptions) -> Iterator[Passages]:
        with self._engine().connect() as connection:
            if statement := _READ_ONLY.get(self._url.get_backend_name()):
                connection.exec_driver_sql(statement)
            set_ups = {"psycopg": _set_up_psycopg, "psycopg2": _set_up_psycopg2}
            if set_up := set_ups.get(connection.dialect.driver):
                set_up(connection.connection.driver_connection)
            # Without parameters, a % or a : in the query is its own.
            streaming = connection.execution_options(yield_per=_ROWS_AT_ONCE, no_parameters=True)
            with closing(streaming.exec_driver_sql(self._query)) as result:
                columns = _check_columns(list(result.keys()))
                cells = (dict(zip(columns, map(_stable, row), strict=True)) for row in result)
                yield from passages(map(Row, count(1), cells), _RESULT, options)

    def _engine(self) -> sqlalchemy.Engine:
        if self.file is None:
            return sqlalchemy.create_engine(self._url, poolclass=sqlalchemy.NullPool)
        opening = partial(sqlite3.connect, f"{self.file.as_uri()}?mode=ro", uri=True)
        return sqlalchemy.create_engine("sqlite://", creator=opening, poolclass=sqlalchemy.NullPool)

    def _without_secrets(self, message: str) -> str:
        secrets = [self._url.password or ""]
        for key, values in self._url.normalized_query.items():
            for value in values:
                secrets += [value] if _SECRET_NAME.search(key) else _SECRET_PART.findall(value)
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            for form in (secret, quote(secret, safe=""), quote_plus(secret)):
                message = message.replace(form, "***")
        # After an & in a password, the rest passes for an option, which the driver then quotes.
        for key in list(dropwhile(lambda key: not _SECRET_NAME.search(key), self._url.query))[1:]:
            message = re.sub(f"(?<=[\"']){re.escape(key)}(?=[\"'])", "***", message)
        return message


def _existing_file(name: str) -> Path:
    path = os.path.expanduser(name)
    if not os.path.isfile(path):
        # What was meant as a connection string may hold a password.
        which = "of that name" if not name or re.search("[=@]|..:", name) else name
        raise InputError(
            f"There is no file {which}. Give a DuckDB file, or a URL such as "
            "sqlite:///shop.db or postgresql://user@host/shop."
        )
    return Path(path).resolve()


def _parsed(source: str) -> sqlalchemy.URL:
    """Turns the source into a URL. It may hold a password, so no message repeats it."""
    if "://" not in source:
        return sqlalchemy.URL.create("duckdb", database=source)
    if _FILE_URL.match(source) or _is_well_formed(source):
        with suppress(SQLAlchemyError, ValueError):
            return sqlalchemy.make_url(re.sub(r"^postgres\b", "postgresql", source))
    raise UsageError(
        "The source is no URL such as postgresql://user:password@host:5432/shop?option=value. "
        "Within a name, a password or a value, write @ as %40, / as %2F, ? as %3F, & as %26, "
        "; as %3B and = as %3D."
    )


def _is_well_formed(source: str) -> bool:
    """SQLAlchemy parses almost anything, and a stray password then passes for a host or a name."""
    parts = _SERVER_URL.fullmatch(source)
    if parts is None:
        return False
    user, place = unquote(parts["user"] or ""), unquote(parts["place"])
    if ":" in user or _SECRET_SETTING.search(user) or _SECRET_SETTING.search(place):
        return False
    for option in filter(None, (parts["options"] or "").split("&")):
        key, equals, value = option.partition("=")
        if not equals or not re.fullmatch(r"[\w. -]+", unquote_plus(key)):
            return False
        may_hold_secret = key == "odbc_connect" or _SECRET_NAME.search(key)
        if not may_hold_secret and (_SECRET_SETTING.search(value) or re.search("[;?].*=", value)):
            return False
    return True


def _set_up_psycopg(connection: Any) -> None:
    adapters, text_loader = connection.adapters, import_module("psycopg.types.string").TextLoader
    for oid in _OTHER_TYPES:
        adapters.register_loader(oid, text_loader)
    usual = {oid: adapters.get_loader(oid, 0)(oid, connection) for oid, _ in _TIME_TYPES}

    def load(loader: Any, data: bytes) -> object:
        text = bytes(data).decode()
        return text if _BEYOND_PYTHON.search(text) else usual[loader.oid].load(data)

    time_loader = type("TimeLoader", (import_module("psycopg.adapt").Loader,), {"load": load})
    for oid in usual:
        adapters.register_loader(oid, time_loader)


def _set_up_psycopg2(connection: Any) -> None:
    extensions = import_module("psycopg2.extensions")

    def load(usual: Any, text: str | None, cursor: object) -> object:
        return text if text and _BEYOND_PYTHON.search(text) else usual(text, cursor)

    casters = [extensions.new_type(_OTHER_TYPES, "TEXT", lambda text, _: text)]
    for oid, array_oid in _TIME_TYPES:
        caster = extensions.new_type((oid,), "TIME", partial(load, extensions.string_types[oid]))
        casters += [caster, extensions.new_array_type((array_oid,), "TIMES", caster)]
    for caster in casters:
        extensions.register_type(caster, connection)


def _missing_driver(error: ImportError) -> str:
    """Only a known package is named, since a stranger may own the one called like a module."""
    if package := _DRIVER_PACKAGES.get((error.name or "").partition(".")[0]):
        return f"Its driver is not installed: pip install {package}."
    return f"Its driver cannot be loaded: {error}"


def _stable(value: object) -> object:
    """Some drivers give a buffer for binary data, or a set for MySQL's SET.

    The text of either would differ from run to run, and the row would seem to have changed.
    """
    if isinstance(value, list):
        return list(map(_stable, value))
    if isinstance(value, set | frozenset):
        return ",".join(sorted(map(str, value)))
    return bytes(value) if isinstance(value, (memoryview, bytearray)) else value


def _check_columns(columns: list[str]) -> list[str]:
    for name, times in Counter(columns).items():
        if times > 1:
            raise InputError(f"The query has two columns called {name}. Rename one with AS.")
    return columns
