"""Every part of the program agrees on which scripts have no spaces."""

import pytest

from lmdb_sql.files.wrapping import joined
from lmdb_sql.jobs.error_rates import words_of
from lmdb_sql.text.loose_words import loose_words


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("เด็กไปน้ำ๑๒", "เด็ ก ไป น้ำ ๑๒"),
        ("ເມືອງລາວ", "ເມື ອ ງ ລາ ວ"),
        ("ខ្មែរ។", "ខ្មែ រ"),
        ("မြန်မာစာ", "မြန် မာ စာ"),
        ("བོད་སྐད་", "བོད སྐད"),
        ("コーヒーとtea", "コ ー ヒ ー と tea"),
    ],
)
def test_a_script_without_spaces_is_split_and_joined(store, text, units):
    assert loose_words(text) == units.split()
    assert store.sql("select _lmdb.loose_words(?)", [text])[0].to_pylist() == [units.split()]
    assert joined([text[:2], text[2:]]) == text
    assert words_of([text[:3]]) == [list(text[:3])]
