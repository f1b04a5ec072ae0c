from datetime import date, time, timedelta

import pandas as pd
import pytest
import sqlalchemy as sa
from pandas.testing import assert_frame_equal


@pytest.fixture
def frame():
    moments = pd.to_datetime(["2024-03-31 01:02:03.456789", None])
    return pd.DataFrame(
        {
            "pivot": [0.1 + 0.2, float("nan")],
            "big": [2**63 - 1, -(2**63)],
            "flag": [True, False],
            "50% of (a:b) $1?": ["it's", None],
            "naive": moments,
            "aware": moments.tz_localize("Asia/Kolkata"),
            "clock": [time(1, 2, 3, 4), None],
        }
    )


def test_a_frame_comes_back_as_it_went(engine, frame):
    assert frame.to_sql("t", engine, index=False) == 2
    expected = frame.assign(aware=frame.aware.dt.tz_convert("UTC"))
    assert_frame_equal(pd.read_sql_table("t", engine), expected)
    assert_frame_equal(pd.read_sql("from t", engine), expected)


def test_a_table_is_appended_to_or_replaced(engine, frame):
    frame.to_sql("t", engine)
    frame.to_sql("t", engine, if_exists="append")
    assert list(pd.read_sql_table("t", engine)["index"]) == [0, 1, 0, 1]
    frame[["big"]].to_sql("t", engine, if_exists="replace")
    assert pd.read_sql_table("t", engine, index_col="index").equals(frame[["big"]])
    with pytest.raises(ValueError, match="already exists"):
        frame.to_sql("t", engine)


def test_dates_and_intervals_come_back(engine):
    spans = [timedelta(days=-400, microseconds=3), None]
    frame = pd.DataFrame({"day": [date(1851, 10, 18), None], "span": pd.Series(spans, dtype="O")})
    frame.to_sql("t", engine, index=False, dtype={"span": sa.Interval})
    found = pd.read_sql_table("t", engine)
    assert list(found.iloc[0]) == [pd.Timestamp("1851-10-18"), spans[0]]
    assert found.iloc[1].isna().all()


def test_integers_beyond_64_signed_bits_do_not_wrap(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "create table t as select ?::ubigint as a, ?::hugeint as b, ?::bignum as c",
            (2**64 - 1, 2**100 + 1, str(2**200 + 1)),
        )
    assert pd.read_sql_table("t", engine).to_dict("records") == [
        {"a": 2**64 - 1, "b": 2**100 + 1, "c": 2**200 + 1}
    ]


@pytest.mark.slow
def test_many_rows_go_in_few_statements_and_are_all_counted(engine):
    statements = []
    sa.event.listen(engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    frame = pd.DataFrame({"a": range(2500)})
    assert frame.to_sql("t", engine, index=False) == 2500
    assert sum(statement.startswith("INSERT") for statement in statements) == 3
    assert_frame_equal(pd.read_sql_table("t", engine), frame)
