import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql


class Base(orm.DeclarativeBase):
    pass


class Note(Base):
    __tablename__ = 'user\'s "notes"'
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    text: orm.Mapped[str]


@pytest.fixture
def session(engine):
    Base.metadata.create_all(engine)
    with orm.Session(engine) as opened:
        opened.add_all(Note(text=text) for text in "abc")
        opened.commit()
        yield opened


@pytest.mark.parametrize(("a", "b"), [(7, 2), (-7, 2), (7, -2), (-7, -2), (-6, 2), (2**62 + 3, 2)])
def test_division_agrees_with_python(connection, a, b):
    floor, quotient = connection.execute(sa.select(sa.literal(a) // b, sa.literal(a) / b)).one()
    assert (floor, type(floor)) == (a // b, int)
    assert float(quotient) == a / b


@pytest.mark.slow
def test_every_keyword_can_name_a_column(connection):
    words = connection.exec_driver_sql("select distinct keyword_name from duckdb_keywords()")
    row = {word: word for word in words.scalars()}
    table = sa.Table("pivot", sa.MetaData(), *(sa.Column(word, sa.Text) for word in row))
    table.create(connection)
    connection.execute(table.insert(), row)
    assert connection.execute(table.select()).mappings().one() == row


def test_keys_count_up_and_an_offset_needs_no_limit(session):
    assert session.scalars(sa.select(Note.id).order_by(Note.id).offset(1)).all() == [2, 3]


def test_an_expression_with_a_parameter_can_be_grouped_by(session):
    half = Note.id // 2
    query = sa.select(half, sa.func.count()).group_by(half).order_by(half)
    assert session.execute(query).all() == [(0, 1), (1, 2)]


def test_changes_are_counted_and_returned(session):
    assert session.execute(sa.update(Note).where(Note.id > 1).values(text="x")).rowcount == 2
    assert session.scalars(sa.delete(Note).where(Note.id == 1).returning(Note.text)).all() == ["a"]


def test_the_orm_notices_a_row_that_has_gone(engine, session):
    session.expire_on_commit = False
    note = session.get(Note, 1)
    session.commit()
    with engine.begin() as connection:
        connection.execute(sa.delete(Note))
    note.text = "lost"
    with pytest.raises(orm.exc.StaleDataError):
        session.commit()


def test_postgresqls_upsert_works(session):
    insert = postgresql.insert(Note).values(id=1, text="new")
    session.execute(insert.on_conflict_do_update(index_elements=["id"], set_=insert.excluded))
    assert session.get(Note, 1).text == "new"


def test_a_table_takes_its_sequence_with_it(engine):
    Base.metadata.create_all(engine)
    assert len(sa.inspect(engine).get_sequence_names()) == 1
    Base.metadata.drop_all(engine)
    assert sa.inspect(engine).get_sequence_names() == []


def test_a_reflected_key_is_drawn_without_returning(session):
    connection = session.connection()
    table = sa.Table(
        Note.__tablename__, sa.MetaData(), autoload_with=connection, implicit_returning=False
    )
    assert connection.execute(table.insert(), {"text": "d"}).inserted_primary_key == (4,)
