"""A model as one question sees it."""

from dataclasses import dataclass
from functools import cached_property

from lmdb_sql.answers.writing import Writer
from lmdb_sql.catalog.records import ModelRecord
from lmdb_sql.corpus.codecs import Codec, codec_of
from lmdb_sql.corpus.splitters import Splitter, splitter_of
from lmdb_sql.database.connection import Database
from lmdb_sql.walking.counted import Discounts
from lmdb_sql.walking.loading import TooLargeError, read_arrays
from lmdb_sql.walking.stored import HEAD_ROWS, NGRAMS_PER_QUERY, StoredTrie
from lmdb_sql.walking.vocabulary import Vocabulary
from lmdb_sql.walking.walker import Walker

# Up to so many tokens, the walker's queries cost less than planning SQL's joins.
_MOST_WALKED_TOKENS = 40


@dataclass
class Asking:
    """Of a model in memory."""

    model: ModelRecord
    codec: Codec
    in_memory: Walker | None
    known_writer: Writer | None = None

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_of(self.model.tokenizer)

    def writer(self) -> Writer:
        assert self.known_writer is not None
        return self.known_writer

    def walker(self, steps: int = 1) -> Walker:
        """The faster one for about so many words."""
        assert self.in_memory is not None
        return self.in_memory


class Stored(Asking):
    """Of a model in a store, where SQL can answer too."""

    def __init__(self, database: Database, model: ModelRecord) -> None:
        with database.reading() as session:
            super().__init__(model, codec_of(session, model.tokenizer), None)
        self.database, self.storage = database, model.schema

    @cached_property
    def _on_store(self) -> tuple[Walker, StoredTrie]:
        with self.database.reading() as session:
            vocabulary = Vocabulary(session, self.storage)
            rows = session.rows(f"from {self.storage}.discounts where for_fragments order by n")
        discounts = [Discounts(row.d1, row.d2, row.d3, row.uniform_prob) for row in rows]
        trie = StoredTrie(self.database, self.model)
        return Walker(self.model, trie, vocabulary, discounts), trie

    def writer(self) -> Writer:
        if self.known_writer is None:
            with self.database.reading() as session:
                self.known_writer = Writer(session, self.model)
        return self.known_writer

    def load(self) -> Walker:
        if self.in_memory is not None:
            return self.in_memory
        trie, (walker, _) = read_arrays(self.database, self.model), self._on_store
        walker.vocabulary.index()
        return Walker(self.model, trie, walker.vocabulary, walker.discounts)

    def walker(self, steps: int = 1) -> Walker:
        """Loads the model once that is cheaper, and keeps it if it is small."""
        if self.in_memory is not None:
            return self.in_memory
        (walker, trie), ngrams = self._on_store, sum(self.model.ngrams)
        is_small = ngrams <= HEAD_ROWS
        queries = steps * (self.model.order - 1) + trie.queries * is_small
        if queries * NGRAMS_PER_QUERY > ngrams:
            try:
                walker = self.load()
            except TooLargeError:
                return walker
            self.in_memory = walker if is_small else None
        return walker

    def prefers_sql(self, tokens: int) -> bool:
        return tokens > _MOST_WALKED_TOKENS and self.in_memory is None
