from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
import sqlalchemy as sa

VALUES = [
    (sa.Float(), 0.1 + 0.2),
    (sa.FLOAT(), 0.1 + 0.2),
    (sa.Numeric(38, 30), Decimal("1.000000000000000000000000000001")),
    (sa.DateTime(timezone=True), datetime(2024, 1, 2, 3, 4, 5, 6, UTC)),
    (sa.Interval(), timedelta(days=-1, microseconds=1)),
    (sa.LargeBinary(), b"\x00\xff\\x"),
    (sa.Uuid(), UUID(int=7)),
    (sa.Enum("a", "it's, too"), "it's, too"),
    (sa.JSON(), {"a": [1, None, 2**70]}),
    (sa.ARRAY(sa.Float), [0.1, None]),
    (sa.ARRAY(sa.Text, dimensions=2), [["a"], [], None]),
    (sa.ARRAY(sa.Enum("a", "b")), ["b", "a"]),
]


def stored(connection, kind, value):
    table = sa.Table("t", sa.MetaData(), sa.Column("a", kind))
    table.create(connection)
    connection.execute(table.insert(), [{"a": value}, {"a": value}])
    return table.c.a


@pytest.mark.parametrize(("kind", "value"), VALUES, ids=repr)
def test_a_value_comes_back_by_its_declared_and_its_reflected_type(connection, kind, value):
    declared = stored(connection, kind, value)
    reflected = sa.Table("t", sa.MetaData(), autoload_with=connection).c.a
    for column in (declared, reflected):
        found = connection.scalar(sa.select(column).where(column == value))
        assert found == value
        assert isinstance(found, type(value))


def test_a_long_decimal_is_rounded_only_to_its_column(connection):
    column = stored(connection, sa.Numeric(38, 30), Decimal("0." + "1" * 45))
    assert connection.scalar(sa.select(column)) == Decimal("0." + "1" * 30)


def test_a_decimal_column_needs_a_scale(connection):
    with pytest.raises(sa.exc.CompileError, match=r"Numeric\(18, 2\)"):
        stored(connection, sa.Numeric(), Decimal("0.0001"))


def test_a_cast_without_a_scale_keeps_18_places(connection):
    text = "0.123456789012345678"
    assert connection.scalar(sa.select(sa.cast(text, sa.Numeric))) == Decimal(text)


@pytest.mark.parametrize("key", ["$ref", "/a", "a.b", "*", 'say "a"', "back\\slash", "0", "it's"])
def test_any_json_key_can_be_looked_up(connection, key):
    column = stored(connection, sa.JSON, {key: [1, 2], "other": 3})
    query = sa.select(column[key], column[key, -1].as_integer())
    assert connection.execute(query).first() == ([1, 2], 2)
