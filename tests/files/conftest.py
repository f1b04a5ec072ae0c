import pytest

from lmdb_sql.files.reading import input_files
from lmdb_sql.text.passages import ReadOptions


@pytest.fixture
def texts_of(write):
    """The passages of a file with this name and content, as a corpus of `words` gets them."""

    def read(name, content, **options):
        [file] = input_files([write(name, content)], ReadOptions(**options), True, None)
        return [text for run in file.read() for text in run.texts]

    return read
