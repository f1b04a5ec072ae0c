"""Holds what a query needs from a loaded model. `store/stored.py` does so for a stored one."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lmdb_sql.core.errors import UsageError
from lmdb_sql.core.records import ModelRecord
from lmdb_sql.query import loops
from lmdb_sql.query.lookup import Lookup, ModelData
from lmdb_sql.text.codecs import Codec, codec_for
from lmdb_sql.text.splitters import Splitter, splitter_of
from lmdb_sql.text.writing import Writer

if TYPE_CHECKING:
    import pyarrow as pa

FEWEST_TO_NOTICE = 3
"""An unknown name or two in a short text says nothing about the model."""


class Predictor:
    def __init__(
        self, model: ModelRecord, data: ModelData, tables: Mapping[str, Any], threads: int | None
    ) -> None:
        """`tables` has the rows of each of SMALL_TABLES as the bytes of JSON."""
        self.model, self.data, self.tables, self.threads = model, data, tables, threads
        self._lookup: Lookup | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Predictor, (self.model, self.data, self.tables, self.threads)

    def rows(self, table: str) -> list[Any]:
        return list(map(tuple, json.loads(bytes(self.tables[table]))))

    def route(self, tokens: int, seconds_in_python: float | None = None) -> ModelData | None:
        """Returns the data in which to look up this many tokens, or None if one SQL statement would
        be quicker. Only a caller who gives Python's cost for each token can get None.
        """
        return self.data

    def statement(self, select: str, batch: "pa.Table") -> "pa.Table":
        raise NotImplementedError

    def longest_copies(self, sentences: list[list[str]]) -> list[int]:
        raise UsageError("`original=True` searches the corpus. Ask the model in its store.")

    def lookup(self, tokens: int = 1, data: ModelData | None = None) -> Lookup:
        """Returns a look-up in `data`, or else in the data that suits this many tokens."""
        lookup, data = self._lookup, data or self.route(tokens) or self.data
        if lookup is None or lookup.data is not data:
            lookup = self._lookup = Lookup(self.model, data)
        return lookup

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_of(self.model.tokenizer)

    @cached_property
    def codec(self) -> Codec:
        definitions = self.rows("tokenizer") if self.model.tokenizer.digest else []
        return codec_for(self.model.tokenizer, *(definition for (definition,) in definitions))

    @cached_property
    def writer(self) -> Writer:
        return Writer(self.rows("spellings"), self.rows("spacings"), self.model.tokenizer.keep_case)

    @cached_property
    def usual_case(self) -> dict[str, int]:
        """Maps a written form to the word that a group reads it as. See `groups/usual_case.sql`."""
        return dict(self.rows("usual_case"))

    @cached_property
    def short_score(self) -> Callable[[str, bool, bool], float | None]:
        """Scores a text in one compiled call, unless it is long or odd, or deserves a notice."""
        trie, words = self.lookup().trie, self.data.vocabulary.table
        macros = self.model.tokenizer.macros
        score_short = self.data.ready(loops.score_short, trie, words, b"", True, True)
        coded, sentences = self.codec.texts, self.splitter.sentences

        def score(text: str, bos: bool, eos: bool) -> float | None:
            try:
                packed = str.encode(text)
                if macros == "pieces":
                    packed = str.encode(coded([text])[0] or "")
                elif macros != "whitespace" and len(packed) <= loops.SHORT_BYTES:
                    packed = "\n".join(map(" ".join, sentences(text))).encode()
                if len(packed) > loops.SHORT_BYTES:
                    return None
                found, unknown = score_short(trie, words, packed, bos, eos)
            except (TypeError, UnicodeError, IndexError):  # The long way gives the clear error.
                return None
            return found if unknown < FEWEST_TO_NOTICE else None

        return score
