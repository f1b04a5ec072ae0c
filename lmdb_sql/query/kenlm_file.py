"""Maps a KenLM binary file, and works out from its header where everything is.

No count is trusted until the file has been found large enough for it. docs/kenlm-files.md
describes the format.
"""

import hashlib
import mmap
import re
import struct
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.options import MAX_ORDER
from lmdb_sql.query.kenlm_layouts import Packed, Probing, Records
from lmdb_sql.query.kenlm_trie import KenlmTrie, KenlmWords, id_in_file

_MAGIC = b"mmap lm http://kheafield.com/code "
_VERSION = 5
# These known values show the byte order and the sizes of types on the machine that wrote the file.
_FIRST_BLOCK = struct.pack(
    "<56s3f3IQ", _MAGIC + b"format version %d\n" % _VERSION, 0, 1, -0.5, 1, 2**32 - 1, 0, 1
)
_PARAMETERS = struct.Struct("<B3xfI?3xI")
PROBING, REST_PROBING, TRIE, QUANTISED_TRIE, ARRAY_TRIE, QUANTISED_ARRAY_TRIE = range(6)
_MOST_QUANTISED_BITS = 25
_SAMPLES, _SAMPLE_BYTES = 64, 2**14
_REBUILD = "Build it again from its ARPA file, or use that file itself."


class KenlmFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        self.size, self._end = len(self._bytes), 0
        self._cells = np.frombuffer(self._bytes, "<u4", self.size // 4)
        self._data = np.frombuffer(self._bytes, "<u8", self.size // 8)
        kind, multiplier = self._read_header()
        self.layout: Probing | Packed
        if kind in (PROBING, REST_PROBING):
            self.layout = self._read_probing(multiplier, has_rest=kind == REST_PROBING)
        else:
            self.layout = self._read_trie(kind)
        self._check_words()

    def _refused(self, cause: str) -> InputError:
        return InputError(f"The KenLM binary file {self.path} {cause}")

    def damaged(self, cause: str) -> InputError:
        return self._refused(f"is damaged: {cause}. Get a new copy.")

    def _take(self, size: int) -> int:
        """Moves past the next part of the file, and gives the byte at which that begins."""
        start, self._end = self._end, self._end + size
        if self._end > self.size:
            raise self._refused(
                f"is truncated, or its header is damaged: it has {self.size:,} bytes, but needs at "
                f"least {self._end:,}. Get a whole copy."
            )
        return start

    def _unpack(self, form: str) -> tuple[Any, ...]:
        return struct.unpack_from(form, self._bytes, self._take(struct.calcsize(form)))

    def _check_version(self, part: str, version: int, known: int) -> None:
        if version != known:
            raise self._refused(
                f"has version {version} of {part}, and only version {known} can be read. {_REBUILD}"
            )

    def _read_header(self) -> tuple[int, float]:
        head = self._bytes[: len(_FIRST_BLOCK)]
        if head.startswith(_MAGIC + b"incomplete"):
            raise self._refused(f"is unfinished: build_binary stopped before the end. {_REBUILD}")
        if stated := re.match(rb"format version (\d+)\n", head[len(_MAGIC) :]):
            self._check_version("the format", int(stated[1]), _VERSION)
        self._take(len(_FIRST_BLOCK))
        if head != _FIRST_BLOCK:
            raise self._refused(
                f"is damaged, or from a big-endian machine or an old 32-bit KenLM. {_REBUILD}"
            )
        order, multiplier, kind, has_words, version = self._unpack(_PARAMETERS.format)
        if kind > QUANTISED_ARRAY_TRIE:
            raise self._refused(f"has the unknown type {kind}. {_REBUILD}")
        self._check_version("its layout", version, 1 if kind >= TRIE else 0)
        if not 2 <= order <= MAX_ORDER:
            raise self._refused(f"has order {order}, and only 2 to {MAX_ORDER} can be read.")
        if not has_words:
            raise self._refused(f"was built with -v, and so lacks its words. {_REBUILD}")
        self.counts: list[int] = list(self._unpack(f"<{order}Q"))
        self._take(-self._end % 8)
        return kind, multiplier

    def _read_probing(self, multiplier: float, has_rest: bool) -> Probing:
        if not 1 <= multiplier < 2**32:
            raise self.damaged(f"its hash tables have {multiplier:g} buckets for each n-gram")
        # KenLM multiplies in single precision.
        buckets = [
            max(count + 1, int(np.float32(multiplier) * np.float32(count))) for count in self.counts
        ]
        version, words = self._unpack("<2I")
        self._check_version("its vocabulary", version, 0)
        self._hashes = self._take(12 * buckets[0]), buckets[0], words
        numbers = 3 if has_rest else 2
        # The unigrams are an array, with room for an <unk> that the header may not count.
        shapes = [(self.counts[0] + 1, numbers), *((size, 2 + numbers) for size in buckets[1:-1])]
        shapes.append((buckets[-1], 3))
        tables = [(self._take(4 * size * width) // 4, size, width) for size, width in shapes]
        return Probing(self._cells, np.array([(0, 0, 0), *tables], np.int64))

    def _read_trie(self, kind: int) -> Packed:
        (hashes,), words = self._unpack("<Q"), self.counts[0]
        self._hashes = self._take(8 * words), 0, hashes + 1
        order, is_quantised = len(self.counts), kind in (QUANTISED_TRIE, QUANTISED_ARRAY_TRIE)
        # Without its sign, a probability has 31 bits.
        prob_bits, backoff_bits, bins = 31, 32, [(0, 0)] * (order - 1)
        if is_quantised:
            prob_bits, backoff_bits, bins = self._read_bins()
        start = 8 * self._take(16 * (words + 2))
        unigrams = Records(words, 128, 0, 0, start, 2**31 - 1, 0, start + 32, 2**32 - 1)
        orders = [unigrams._replace(pointer=start + 64, pointer_bits=57)]
        word_bits, most_high_bits = words.bit_length(), None
        if kind in (ARRAY_TRIE, QUANTISED_ARRAY_TRIE) and order > 2:
            version, most_high_bits = self._unpack("2B")
            self._check_version("its compressed pointers", version, 0)
            self._end -= 2  # These two bytes belong to the first array.
        for n, (prob_bins, backoff_bins) in enumerate(bins, 2):
            size, weight_bits = self.counts[n - 1], backoff_bits if n < order else 0
            pointers = self._read_pointers(n, most_high_bits) if n < order else (0, 0, 0)
            width = word_bits + prob_bits + weight_bits + pointers[0]
            # One more record ends the last run, and 8 bytes let the last bits be read as a whole.
            start = 8 * self._take(((size + 1) * width + 7) // 8 + 8)
            numbers = start + word_bits
            prob = numbers + weight_bits if is_quantised else numbers
            backoff = numbers if is_quantised else numbers + prob_bits
            orders.append(
                Records(
                    *(size, width, start, 2**word_bits - 1),
                    *(prob, 2**prob_bits - 1, prob_bins),
                    *(backoff, 2**weight_bits - 1, backoff_bins),
                    *(numbers + prob_bits + weight_bits, *pointers),
                )
            )
        return Packed(self._data, np.array([orders[0], *orders], np.int64))

    def _read_bins(self) -> tuple[int, int, list[tuple[int, int]]]:
        """Gives the bits of a probability and of a weight, and each order's tables of the two."""
        version, prob_bits, backoff_bits = self._unpack("3B5x")
        self._check_version("its quantisation", version, 2)
        if not all(1 <= bits <= _MOST_QUANTISED_BITS for bits in (prob_bits, backoff_bits)):
            raise self.damaged(f"it is quantised to {prob_bits} and {backoff_bits} bits")
        bins = [
            (8 * self._take(4 << prob_bits), 8 * self._take(4 << backoff_bits))
            for _ in self.counts[2:]
        ]
        return prob_bits, backoff_bits, [*bins, (8 * self._take(4 << prob_bits), 0)]

    def _read_pointers(self, n: int, most_high_bits: int | None) -> tuple[int, int, int]:
        """Gives the last three fields of the order's `Records`."""
        records, largest = self.counts[n - 1] + 1, self.counts[n]
        bits = largest.bit_length()
        if most_high_bits is None:
            return bits, 0, 0
        # The file does not say how many bits are in the array. It is the number that saves most.
        high_bits = min(
            range(min(bits, most_high_bits) + 1),
            key=lambda high: 64 * (largest >> (bits - high)) - records * high,
        )
        steps = (largest >> (bits - high_bits)) + 1
        start = self._take(8 + 8 * steps + 7)
        return bits - high_bits, 8 * (start + -start % 8 + 8), steps

    def _check_words(self) -> None:
        self.word_count: int = self._hashes[2]
        has_room = self.counts[0] + isinstance(self.layout, Probing)
        if not 2 <= self.word_count <= min(has_room, 2**31 - 4):
            raise self.damaged(f"it has {self.word_count:,} words for {self.counts[0]:,} 1-grams")
        self._words_start = self._take(2 * self.word_count + 4)
        if self._bytes[self._words_start : self._words_start + 6] != b"<unk>\0":
            raise self.damaged("its words are not where its header puts them")
        text = np.frombuffer(self._bytes, np.uint8, offset=self._words_start)
        if (found := len(text) - np.count_nonzero(text)) != self.word_count:
            raise self._refused(
                f"is truncated or damaged: it ends with {found:,} words, but should have "
                f"{self.word_count:,}. Get a whole copy."
            )

    @cached_property
    def spellings(self) -> list[bytes]:
        """The words, in the order of the file's ids."""
        return self._bytes[self._words_start :].split(b"\0")[:-1]

    def words(self, byte_kinds: Any = None) -> KenlmWords:
        kinds = np.zeros(256, np.uint8) if byte_kinds is None else byte_kinds
        return KenlmWords(self._cells, self._data, kinds, *self._hashes)

    def ids_of(self, words: list[bytes]) -> list[int]:
        """Gives the file's ids, as its hashes have them."""
        from lmdb_sql.query.compiled import entry_point

        table = self.words()
        try:
            return list(map(partial(entry_point(id_in_file, table, b""), table), words))
        except IndexError:
            raise self.damaged("the hash table of its words is full") from None

    def trie(self) -> KenlmTrie:
        bos, eos = self.ids_of([b"<s>", b"</s>"])
        return KenlmTrie(self.layout, bos, eos, self.word_count, len(self.counts))

    def buckets(self, n: int) -> Any:
        """Gives the cells of order n in a probing file, with a row for each bucket."""
        assert isinstance(self.layout, Probing)
        start, size, width = self.layout.tables[n]
        return self._cells[start : start + size * width].reshape(size, width)

    def verify(self) -> None:
        """The file has no checksum. This finds the only damage that stops a look-up."""
        self.ids_of([b"<unk>"])  # That word is never in the table, so its search ends at a gap.
        for n in range(2, len(self.counts) + 1):
            if isinstance(self.layout, Probing) and self.buckets(n)[:, :2].any(axis=1).all():
                raise self.damaged(f"the hash table of its {n}-grams is full")

    @property
    def fingerprint(self) -> str:
        """Tells it from other models by its size and a megabyte from all over it."""
        digest = hashlib.sha256(str(self.size).encode())
        for start in range(0, self.size, max(self.size // _SAMPLES, _SAMPLE_BYTES)):
            digest.update(self._bytes[start : start + _SAMPLE_BYTES])
        return digest.hexdigest()
