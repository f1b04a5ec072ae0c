"""A model as one question sees it."""

from collections import defaultdict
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
from lmdb_sql.walking.walker import Numbers, Walker

# Up to so many tokens, the walker's queries cost less than planning SQL's joins.
_MOST_WALKED_TOKENS = 40


@dataclass
class Asking:
    """Of a model in memory."""

    model: ModelRecord
    codec: Codec
    in_memory: Numbers | None
    known_writer: Writer | None = None
    known_case: dict[str, int] | None = None

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_of(self.model.tokenizer)

    def writer(self) -> Writer:
        assert self.known_writer is not None
        return self.known_writer

    def usual_case(self) -> dict[str, int]:
        """The rows of `groups/usual_case.sql`. Only a group has any."""
        return self.known_case or {}

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.model, self.numbers())

    def walker(self, steps: int = 1) -> Walker:
        """The faster one for about so many words."""
        return self._walker

    def numbers(self, steps: int = 1) -> Numbers:
        assert self.in_memory is not None
        return self.in_memory


class Stored(Asking):
    """Of a model in a store, where SQL can answer too."""

    def __init__(self, database: Database, model: ModelRecord) -> None:
        with database.reading() as session:
            super().__init__(model, codec_of(session, model.tokenizer), None)
        self.database, self.storage = database, model.schema
        self._kept_walker: Walker | None = None

    @cached_property
    def _on_store(self) -> tuple[Numbers, StoredTrie]:
        discounts, trust = defaultdict(list), []
        with self.database.reading() as session:
            vocabulary = Vocabulary(session, self.storage)
            rows = session.rows(f"from {self.storage}.discounts where for_fragments order by n")
            if self.model.is_group:
                select = f"select [scale, exponent, longest] from {self.storage}.calibration"
                trust = session.value(select)
        for row in rows:
            discounts[row.member_id].append(Discounts(row.d1, row.d2, row.d3, row.uniform_prob))
        trie = StoredTrie(self.database, self.model)
        return Numbers(trie, vocabulary, dict(discounts), trust), trie

    def writer(self) -> Writer:
        if self.known_writer is None:
            with self.database.reading() as session:
                self.known_writer = Writer(session, self.model)
        return self.known_writer

    def usual_case(self) -> dict[str, int]:
        if self.known_case is None and self.model.is_group:
            with self.database.reading() as session:
                found = session.arrow(f"from {self.storage}.usual_case()").to_pydict()
            self.known_case = dict(zip(found["spelling"], found["word_id"], strict=True))
        return super().usual_case()

    def load(self) -> Numbers:
        if self.in_memory is not None:
            return self.in_memory
        trie, (numbers, _) = read_arrays(self.database, self.model), self._on_store
        numbers.vocabulary.index()
        return numbers._replace(trie=trie)

    def numbers(self, steps: int = 1) -> Numbers:
        """Loads the model once that is cheaper, and keeps it if it is small."""
        if self.in_memory is not None:
            return self.in_memory
        (numbers, trie), ngrams = self._on_store, sum(self.model.ngrams)
        is_small = ngrams <= HEAD_ROWS
        queries = steps * (self.model.order - 1 + self.model.is_group) + trie.queries * is_small
        if queries * NGRAMS_PER_QUERY > ngrams:
            try:
                numbers = self.load()
            except TooLargeError:
                return numbers
            self.in_memory = numbers if is_small else None
        return numbers

    def walker(self, steps: int = 1) -> Walker:
        numbers, walker = self.numbers(steps), self._kept_walker
        if walker is None or walker.numbers is not numbers:
            walker = Walker(self.model, numbers)
            if numbers is self.in_memory or not walker.arrays:
                self._kept_walker = walker
        return walker

    def prefers_sql(self, tokens: int) -> bool:
        return tokens > _MOST_WALKED_TOKENS and self.in_memory is None
