"""Remembers the ids of words, which spares each single question a search of the vocabulary."""

from lmdb_sql.catalog import ModelRecord
from lmdb_sql.database.session import Session
from lmdb_sql.templates import UNK, quote

# About this many searches cost as much as fetching the common words at once.
_SEARCHES_BEFORE_LOADING = 50
_MOST_WORDS = 500_000


class WordIds:
    def __init__(self, model: ModelRecord) -> None:
        self._vocabulary = f"{quote(model.storage)}.vocabulary"
        self._ids: dict[str, int] = {}
        self._searches = 0
        self._is_complete = False

    def of(self, session: Session, words: list[str]) -> list[int]:
        if self._is_complete or all(word in self._ids for word in words):
            return [self._ids.get(word, UNK) for word in words]
        self._searches += 1
        if self._searches == _SEARCHES_BEFORE_LOADING:
            # Ids go by frequency, so the low ones are the common words.
            select = f"select word, word_id from {self._vocabulary} where word_id <= $most"
            common = session.arrow(select, {"most": _MOST_WORDS}).to_pydict()
            self._ids = dict(zip(common["word"], common["word_id"], strict=True))
            self._is_complete = len(self._ids) < _MOST_WORDS
        select = (
            f"select word, word_id from {self._vocabulary} where word in (select unnest($words))"
        )
        found = {row.word: row.word_id for row in session.rows(select, words=words)}
        return [found.get(word, UNK) for word in words]
