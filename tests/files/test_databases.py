"""`import --from`. LMDB_SQL_POSTGRES names the folder of PostgreSQL's programs."""

import json
import logging
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import duckdb
import psycopg
import pytest
import sqlalchemy
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql.files.databases import Query

PASSWORD = "s3cr@t/w0rd"
TABLE = (
    "create table notes (id integer, body text); insert into notes values (1, '5% a:b'), (2, 'two')"
)
QUERY = "select id, body from notes where body like '%' or body = ':x' order by id;"


@pytest.fixture(scope="module")
def postgres():
    programs = os.environ.get("LMDB_SQL_POSTGRES")
    if not programs:
        pytest.skip("LMDB_SQL_POSTGRES does not name the folder of PostgreSQL's programs")
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # Where that user can reach it.
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [Path(programs, program), "-D", "data", *arguments]
            subprocess.run(command, check=True, cwd=folder, user=user, stdout=subprocess.DEVNULL)

        login = "-U", "ann", "-A", "scram-sha-256", "--pwfile=password"
        run("initdb", *login, "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://ann:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def database(request, tmp_path):
    """Its address, and a function that runs statements there."""
    file = tmp_path / "my shop.db"
    source = {"duckdb": str(file), "sqlite": f"sqlite:///{file}"}.get(request.param)
    source = source or request.getfixturevalue("postgres")

    def run(statements):
        if request.param == "sqlite":
            with closing(sqlite3.connect(file)) as connection:
                connection.executescript(statements)
        else:
            with {"duckdb": duckdb, "postgres": psycopg}[request.param].connect(
                source
            ) as connection:
                connection.execute(statements)

    run(f"drop table if exists notes; {TABLE}")
    return source, run


def test_a_nightly_import(cli, path, database):
    source, run = database
    command = "import", path, "--from", source, "--query", QUERY, "--text-column", "body"
    cli(*command)
    assert "Skipped" in cli(*command).stderr
    run("update notes set body = 'deux' where id = 2; insert into notes values (3, 'three')")
    assert "--id-column" in cli.error(*command)
    cli(*command, "--id-column", "id")
    run("delete from notes where id = 1; update notes set body = 'trois' where id = 3")
    assert "0 new, 1 changed, 1 unchanged" in cli(*command, "--id-column", "id").stderr
    with lmdb_sql.connect(path) as store:
        assert sentences(store) == ["5 % a : b", "deux", "trois"]
        assert "s3cr" not in str(rows(store, "from _lmdb.sources"))


@pytest.mark.slow
def test_it_only_reads(store, database):
    source, _ = database
    for query in [
        "delete from notes returning body",
        "with gone as (delete from notes returning body) select * from gone",
        "select body from notes; delete from notes",
        "select body from notes; commit; delete from notes; commit",
    ]:
        with pytest.raises(lmdb_sql.Error):
            store.import_query(source, query)
    assert store.import_query(source, "select body from notes").documents == 2


@pytest.mark.slow
def test_queries_have_their_own_ids_unless_they_share_a_name(store, database):
    source, _ = database
    for name, word in [(None, "a"), (None, "b"), ("one", "c"), ("one", "d")]:
        store.import_query(source, f"select 1 as id, '{word}' as text", id_column="id", name=name)
    assert sentences(store) == ["a", "b", "d"]
    assert (
        store.import_query(
            source, "select * from notes where id < 0", text_column="body", id_column="id"
        )[1]
        == 0
    )


UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
VALUES = {
    "'ab'::bytea": "6162",
    "array[array['ab'::bytea, null]]": [["6162", None]],
    f"'{UUID}'::uuid": UUID,
    f"array['{UUID}'::uuid]": [UUID],
    "1.50": "1.50",
    "array[0.1::real]": [0.1],
    "array[true]": [True],
    "array['a'::varchar]": ["a"],
    "array[date '2020-01-02']": ["2020-01-02"],
    """'{"a": [1.5]}'::jsonb""": {"a": [1.5]},
    "interval '1 month 2 hours'": "30 days, 2:00:00",
    "'::ffff:1.2.3.4'::inet": "::ffff:1.2.3.4",
    "array['10.0.0.1'::inet]": "{10.0.0.1}",
    "timestamp '2020-01-02 03:04'": "2020-01-02T03:04:00",
    "timetz '10:00+02'": "10:00:00+02:00",
    "'infinity'::timestamptz": "infinity",
    "array[date '-infinity', '0044-03-15 BC', null]": ["-infinity", "0044-03-15 BC", None],
    "timestamp '12020-01-02'": "12020-01-02 00:00:00",
    "time '24:00'": "24:00:00",
    "int4range(1, 5)": "[1,5)",
    "array[int4range(1, 5)]": '{"[1,5)"}',
    "row(1, 'a b')": '(1,"a b")',
    "array[point(1, 2)]": '{"(1,2)"}',
}


@pytest.mark.parametrize("drivers", [("psycopg", "psycopg2"), ("psycopg2", "psycopg")])
@pytest.mark.slow
def test_a_row_is_the_same_under_each_driver(store, postgres, drivers):
    columns = ", ".join(f"{value} as c{place}" for place, value in enumerate(VALUES))
    query, added = f"select 'a' as text, {columns}", []
    for driver in drivers:
        source = postgres.replace("postgresql", f"postgresql+{driver}")
        added.append(store.import_query(source, query, id_column="c0").documents)
    [(metadata,)] = rows(store, "select metadata from _lmdb.documents")
    assert list(json.loads(metadata).values()) == list(VALUES.values())
    assert added == [1, 0]


@pytest.mark.slow
def test_an_id_is_the_same_in_each_database(store, postgres, write, tmp_path):
    duckdb.connect(tmp_path / "duck.db").close()
    added = [
        store.import_query(
            source, f"select {binary} as id, {uuid} as u, 'a' as text", id_column="id", name="one"
        ).documents
        for source, binary, uuid in [
            (f"sqlite:///{write('lite.db', '')}", "x'6162'", f"'{UUID}'"),
            (tmp_path / "duck.db", "'ab'::blob", f"'{UUID}'::uuid"),
            (postgres.replace("ql:", "ql+psycopg:"), "'ab'::bytea", f"'{UUID}'::uuid"),
            (postgres.replace("ql:", "ql+psycopg2:"), "'ab'::bytea", f"'{UUID}'::uuid"),
        ]
    ]
    assert added == [1, 0, 0, 0]


@pytest.mark.slow
def test_a_connection_that_drops_leaves_the_store_as_it_was(path, postgres):
    query = (
        "select n as id, 'new' as text, "
        "case when n = 5000 then pg_terminate_backend(pg_backend_pid()) end as cut "
        "from generate_series(1, 9000) as n"
    )
    with lmdb_sql.connect(path) as store:
        store.import_query(postgres, "select 1 as id, 'old' as text", id_column="id", name="rows")
        before = path.read_bytes()
        with pytest.raises(lmdb_sql.InputError, match=r"nothing was imported\. .*terminat"):
            store.import_query(postgres, query, id_column="id", name="rows")
        assert (sentences(store), path.read_bytes()) == (["old"], before)


def test_no_message_or_log_has_the_password(store, postgres, caplog):
    caplog.set_level(logging.DEBUG)
    encoded = quote(PASSWORD, safe="")
    for source, query in [
        (postgres, "select nothing"),
        (postgres, f"select cast('{PASSWORD}' as integer)"),
        (postgres.replace("w0rd", "w0rd2"), "select 'a'"),
        (postgres.replace(encoded, PASSWORD), "select 'a'"),
        (postgres.replace(f":{encoded}", "") + f"?password={encoded}&odd=1", "select 'a'"),
        (postgres.replace("postgresql", "unknown"), "select 'a'"),
        (postgres.replace("postgresql", "postgresql+pg8000"), "select 'a'"),
        (postgres.replace("127.0.0.1:", "127.0.0.1:x"), "select 'a'"),
        (f"user=ann password={PASSWORD}", "select 'a'"),
    ]:
        with pytest.raises(lmdb_sql.Error) as raised:
            store.import_query(source, query)
        assert "w0rd" not in "".join(traceback.format_exception(raised.value))
    with pytest.raises(lmdb_sql.InputError, match=r"^A URL is no file"):
        store.import_files(postgres)
    assert "w0rd" not in caplog.text


@pytest.mark.parametrize(
    "rest",
    [
        "127.0.0.1:1/shop?password=HUSH@MUM",
        "ann@127.0.0.1:1/shop?password=HUSH@MUM",
        "127.0.0.1?password=HUSH@MUM",
        "127.0.0.1:1;password=HUSH@MUM",
        "127.0.0.1;password=HUSH",
        "127.0.0.1/shop;password=HUSH",
        "127.0.0.1/shop&password=HUSH",
        "127.0.0.1/shop#password=HUSH",
        "127.0.0.1/shop password=HUSH",
        "127.0.0.1/shop/password=HUSH",
        "127.0.0.1/shop%3Fpassword%3DHUSH",
        "127.0.0.1/shop?password:HUSH",
        "127.0.0.1/shop?password=HUSH&MUM",
        "127.0.0.1/shop?sslmode=require?password=HUSH;MUM",
        "127.0.0.1/shop?sslmode=require;token=HUSH",
        "127.0.0.1/shop?sslmode=require;pw=HUSH",
        "127.0.0.1/ann:HUSH@shop",
        "ann/HUSH@127.0.0.1/shop",
        "ann;HUSH@127.0.0.1/shop",
        "ann@HUSH@127.0.0.1/shop",
        "ann%3AHUSH@127.0.0.1/shop",
        "/ann:HUSH@127.0.0.1/shop",
    ],
)
@pytest.mark.slow
def test_a_malformed_url_is_refused_before_any_connection(cli, path, monkeypatch, rest):
    monkeypatch.setattr(Query, "_engine", lambda _: pytest.fail("It connects."))
    error = cli.error("import", path, "--from", f"postgresql://{rest}", "--query", "select 1")
    assert "The source is no URL" in error
    assert not any(part in error for part in ("HUSH", "MUM", "127.0.0.1"))


@pytest.mark.parametrize(
    "source",
    ["postgresql:ann:HUSH/shop", "postgresql://127.0.0.1:1/shop?password=MUM&HUSH=MUM"],
)
@pytest.mark.slow
def test_what_may_be_part_of_a_password_is_not_repeated(store, source):
    with pytest.raises(lmdb_sql.InputError) as raised:
        store.import_query(source, "select 1")
    assert "HUSH" not in str(raised.value)


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("postgres://ann%40home:a%2Fb:#;&c=@[::1]:1/shop", "postgresql://[::1]:1/shop"),
        ("postgresql:///shop?host=/tmp/none&options=-c%20search_path=a", "postgresql:///shop"),
        ("postgresql://localhost/shop?password=a%40b=&sslkey=a.key", "postgresql://localhost/shop"),
        ("mssql+pyodbc://localhost\\one/shop?driver=ODBC+Driver", "mssql://localhost\\one/shop"),
        ("mssql+pyodbc://?odbc_connect=DSN=shop;PWD={a;b}", "mssql://"),
    ],
)
def test_an_unusual_url_is_accepted(source, place):
    assert Query(source, "select 1").name.rpartition("#")[0] == place


def test_a_file_of_sqlite_needs_its_url(store, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(TABLE)
    with pytest.raises(lmdb_sql.InputError, match="give sqlite:///"):
        store.import_query(tmp_path / "shop.db", QUERY)


@pytest.mark.slow
def test_a_missing_file_is_not_made(cli, path, tmp_path):
    for source in (tmp_path / "gone.db", f"sqlite:///{tmp_path}/gone.db"):
        assert "There is no file" in cli.error(
            "import", path, "--from", source, "--query", "select 1"
        )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("scheme", ["", "duckdb:///", "sqlite:///"])
@pytest.mark.parametrize("typed", ["shop.db", "./shop.db", "~/shop.db"])
def test_a_query_shows_its_file_as_it_was_typed(monkeypatch, write, tmp_path, scheme, typed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    file = write("shop.db", "")
    query = Query(scheme + typed, "select  1;")
    assert query.name == f"{typed}#4c7c024e21f4"
    assert (query.file, query.digest) == (file.resolve(), "4c7c024e21f4")


def test_a_query_shows_its_server_without_the_login():
    query = Query("postgresql+psycopg2://ann:secret@127.0.0.1:1/shop", "select 1")
    assert (query.name, query.file) == ("postgresql://127.0.0.1:1/shop#cba00572a461", None)


@pytest.mark.slow
def test_a_blob_is_text_if_it_is_utf8(store, database):
    source, _ = database
    blobs = {"sqlite": "x'{}'", "postgresql": "decode('{}', 'hex')"}
    query = f"select {blobs.get(source.partition(':')[0], 'unhex({!r})')} as text"
    store.import_query(source, query.format("fève".encode().hex()))
    assert sentences(store) == ["fève"]
    with pytest.raises(lmdb_sql.InputError, match=r"row 1 .* not UTF-8"):
        store.import_query(source, query.format("fève".encode("latin-1").hex()))


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz", "timestamp_ns"])
@pytest.mark.slow
def test_duckdbs_infinite_times_are_written_as_postgresqls_are(store, tmp_path, kind):
    duckdb.connect(tmp_path / "duck.db").close()
    query = f"select 'a' as text, 'infinity'::{kind} as x, ['-infinity'::{kind}, null] as y"
    store.import_query(tmp_path / "duck.db", query)
    [(metadata,)] = rows(store, "select metadata from documents")
    assert json.loads(metadata) == {"x": "infinity", "y": ["-infinity", None]}


@pytest.mark.slow
def test_a_set_has_one_form(store, write, monkeypatch):
    def connect():
        """Gives a set, as MySQL's own driver does for SET."""
        return sqlite3.connect(":memory:", detect_types=sqlite3.PARSE_COLNAMES)

    monkeypatch.setitem(sqlite3.converters, "SET", lambda cell: set(cell.decode()))
    engine = sqlalchemy.create_engine("sqlite://", creator=connect, poolclass=sqlalchemy.NullPool)
    monkeypatch.setattr(Query, "_engine", lambda _: engine)
    store.import_query(f"sqlite:///{write('a.db', '')}", "select 'a' as text, 'dbeca' as 'x [set]'")
    assert rows(store, "select metadata->>'x' from documents") == [("a,b,c,d,e",)]


@pytest.mark.parametrize(
    ("scheme", "module", "advice"),
    [
        ("mysql+mysqldb", "MySQLdb", "pip install mysqlclient"),
        ("mysql+mysqlconnector", "mysql", "pip install mysql-connector-python"),
        ("postgresql+psycopg2", "psycopg2", "pip install psycopg2-binary"),
        ("postgresql+psycopg2cffi", "psycopg2cffi", "cannot be loaded: .*psycopg2cffi"),
    ],
)
def test_a_missing_driver_is_named_by_its_package(store, monkeypatch, scheme, module, advice):
    monkeypatch.setitem(sys.modules, module, None)  # So the import fails before any connection.
    with pytest.raises(lmdb_sql.InputError, match=advice):
        store.import_query(f"{scheme}:///shop", "select 1")
