"""A model file: one model's arrays as an Arrow IPC file, which is mapped and not read.

Its one row has a list for each array. The schema's metadata has the format and a description in
JSON. docs/model-files.md lists them. A released format never changes.
"""

import json
import os
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from lmdb_sql.core.constants import SMALL_TABLES
from lmdb_sql.core.errors import InputError
from lmdb_sql.core.records import Member, ModelRecord
from lmdb_sql.core.tokenizers import tokenizer_named
from lmdb_sql.query.arrays import ArrayTrie, WordTable
from lmdb_sql.query.lookup import ModelData
from lmdb_sql.query.predictor import Predictor
from lmdb_sql.query.vocabulary import PackedVocabulary, WordOrders

FORMAT = 1
ALWAYS_VERIFIED_BYTES = 2**24
"""A file up to this size takes no time worth saving to check."""

# The type of each array, and the width of those that are tables.
_TYPES = {
    **dict.fromkeys(["cells", "ngram_index", "word_index", *WordOrders._fields], "<i4"),
    **dict.fromkeys(["extremes", "large_counts", "summed_contexts", "word_starts"], "<i8"),
    **dict.fromkeys(["counts", "word_bytes", "byte_kinds", "is_word", *SMALL_TABLES], "u1"),
    "discounts": "<f8",
}
_WIDTHS = {"large_counts": 2, "summed_contexts": 5, "discounts": 4}
# The other options may name files and people, and change no answer.
_OPTIONS = ("by", "prune")


def write(predictor: Predictor, sink: IO[bytes]) -> None:
    model, data, vocabulary = predictor.model, predictor.data, predictor.data.vocabulary
    fields = data.trie._asdict() | vocabulary.table._asdict() | vocabulary.orders._asdict()
    fields |= {name: np.frombuffer(predictor.tables[name], np.uint8) for name in SMALL_TABLES}
    fields["is_word"] = vocabulary.is_word
    arrays = {
        name: np.ravel(fields.pop(name)).astype(kind, copy=False) for name, kind in _TYPES.items()
    }
    tokenizer = model.tokenizer
    description = {
        "name": model.name,
        "identity": model.storage,
        "smoothing": model.smoothing,
        "tokenizer": [tokenizer.name, tokenizer.keep_case, tokenizer.digest],
        "options": {name: model.options[name] for name in _OPTIONS if name in model.options},
        "ngrams": model.ngrams,
        "members": model.members,
        "label": model.member and model.member.label,
        "is_stale": model.is_stale,
        "trust": data.trust,
        "numbers": fields,
        "checksums": {name: zlib.crc32(array.data) for name, array in arrays.items()},
    }
    text = json.dumps(description).encode()
    metadata = {"lmdb_sql_format": str(FORMAT), "model": text, "checksum": str(zlib.crc32(text))}
    lists = [pa.LargeListArray.from_arrays([0, len(array)], array) for array in arrays.values()]
    batch = pa.record_batch(lists, [*arrays], metadata=metadata)
    with pa.ipc.new_file(sink, batch.schema) as writer:
        writer.write_batch(batch)


class ModelFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            reader = pa.ipc.open_file(pa.memory_map(os.fsdecode(path)))
            metadata = reader.schema.metadata or {}
            self._check_format(metadata.get(b"lmdb_sql_format"))
            if zlib.crc32(metadata[b"model"]) != int(metadata[b"checksum"]):
                raise self._damaged("its description has changed")
            self._description = json.loads(metadata[b"model"])
            batch = reader.get_batch(0)
            self._arrays = {name: _mapped(batch[name], kind) for name, kind in _TYPES.items()}
            for name, width in _WIDTHS.items():
                self._arrays[name] = self._arrays[name].reshape(-1, width)
        except (pa.ArrowException, OSError, LookupError, ValueError, AttributeError) as error:
            if isinstance(error, OSError) and error.errno:
                raise InputError(f"Cannot read {path}: {os.strerror(error.errno)}.") from None
            raise self._damaged(str(error)[:200].partition(". ")[0]) from None
        self.size = sum(array.nbytes for array in self._arrays.values())
        if self.size <= ALWAYS_VERIFIED_BYTES:
            self.verify()

    def _check_format(self, given: bytes | None) -> None:
        if given is None:
            raise InputError(f"{self.path} is an Arrow file, but not a model of lmdb-sql.")
        if int(given) > FORMAT:
            raise InputError(
                f"{self.path} has format {int(given)}, from a newer lmdb-sql; this one reads up to "
                f"{FORMAT}. Install the newer release."
            )

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"The model file {self.path} is truncated or damaged ({cause}). Get a new copy."
        )

    def verify(self) -> None:
        """Reads all of the file."""
        for name, array in self._arrays.items():
            if zlib.crc32(array.ravel().data) != self._description["checksums"][name]:
                raise self._damaged(f"{name} has changed") from None

    def predictor(self, threads: int | None) -> Predictor:
        given, arrays = self._description, self._arrays
        fields = given["numbers"] | arrays
        trie = ArrayTrie(*map(fields.get, ArrayTrie._fields))
        words = WordTable(*map(fields.get, WordTable._fields))
        orders = WordOrders(*map(fields.get, WordOrders._fields))
        tokenizer, options = tokenizer_named(*given["tokenizer"]), given["options"]
        start = given["name"], given["identity"], None, tokenizer, trie.order, given["smoothing"]
        record = ModelRecord(*start, options, given["ngrams"], is_stale=given["is_stale"])
        record = replace(record, members=tuple(map(Member._make, given["members"])))
        vocabulary = PackedVocabulary(words, orders, arrays["is_word"].view(np.bool_))
        data = ModelData(trie, vocabulary, given["trust"])
        tables = {name: arrays[name] for name in SMALL_TABLES}
        return Predictor(record.labelled(given["label"]), data, tables, threads)


def _mapped(column: pa.Array, kind: str) -> Any:
    """numpy refuses a buffer that is shorter than the file claims."""
    values = column.values
    return np.frombuffer(values.buffers()[1] or b"", kind, len(values))
