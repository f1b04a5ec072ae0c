import pytest
import sqlalchemy as sa


def reflect(connection, name, schema=None):
    return sa.Table(name, sa.MetaData(), schema=schema, autoload_with=connection)


def test_keys_checks_indexes_and_comments_are_reflected(connection):
    connection.exec_driver_sql("""
        create schema s;
        create table s.parent (a integer, b integer, primary key (b, a));
        create table s.child (
            x integer, y integer check (y > 0), "a, ""b" text not null default 'z' unique,
            foreign key (x, y) references s.parent (b, a)
        );
        create index i on s.child ("a, ""b", x);
        comment on table s.child is 'Children';
        comment on column s.child.x is 'First';
    """)
    inspector = sa.inspect(connection)
    assert "s" in inspector.get_schema_names()
    assert inspector.get_table_names("s") == ["child", "parent"]
    assert inspector.get_pk_constraint("parent", "s")["constrained_columns"] == ["b", "a"]
    assert inspector.get_unique_constraints("child", "s")[0]["column_names"] == ['a, "b']
    assert inspector.get_check_constraints("child", "s")[0]["sqltext"] == "(y > 0)"
    assert inspector.get_indexes("child", "s")[0]["column_names"] == ['a, "b', "x"]
    child = reflect(connection, "child", "s")
    assert {key.parent.name: str(key.column) for key in child.foreign_keys} == {
        "x": "parent.b",
        "y": "parent.a",
    }
    assert (child.comment, child.c.x.comment) == ("Children", "First")
    assert [column.nullable for column in child.c] == [True, True, False]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ('STRUCT(a INTEGER, "b c" VARCHAR[])', {"a": 1, "b c": ["x"]}),
        ("STRUCT(a INTEGER[])[]", [{"a": [1]}]),
        ("MAP(VARCHAR, DOUBLE)", {"a": 0.1}),
        ("DOUBLE[2]", (0.1, 0.2)),
        ("INTEGER[][]", [[1], [2, 3]]),
        ("UBIGINT", 2**64 - 1),
    ],
)
def test_a_table_with_duckdbs_own_types_can_be_copied(connection, name, value):
    connection.exec_driver_sql(f"create table t (a {name})")
    copy = reflect(connection, "t").to_metadata(sa.MetaData(), name="copy")
    copy.create(connection)
    connection.execute(copy.insert(), {"a": value})
    assert connection.execute(sa.select(copy.c.a, sa.func.typeof(copy.c.a))).one() == (value, name)


@pytest.mark.slow
def test_nested_values_can_be_indexed(connection):
    connection.exec_driver_sql("create view v as select {a: [1, 2]} as s, map {'k': 3} as m")
    view = reflect(connection, "v")
    assert connection.execute(sa.select(view.c.s["a"][2], view.c.m["k"])).one() == (2, 3)


def test_a_view_has_the_columns_that_it_gives_now(connection):
    connection.exec_driver_sql(
        "create table t (a integer); create view v as from t; alter table t add b text"
    )
    assert reflect(connection, "v").c.keys() == ["a", "b"]


def test_names_match_as_they_do_in_a_query(connection):
    connection.exec_driver_sql(
        "create table Äb (a integer); create table t (a integer); create temp table t (b integer)"
    )
    inspector = sa.inspect(connection)
    assert inspector.has_table("ÄB")
    assert not inspector.has_table("äb")
    assert reflect(connection, "t").c.keys() == ["b"]
    assert reflect(connection, "t", "main").c.keys() == ["a"]
    with pytest.raises(sa.exc.NoSuchTableError):
        reflect(connection, "missing")
