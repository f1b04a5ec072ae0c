"""Opens a file, unpacks it and decodes it, and says what is wrong if it is not text."""

import codecs
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import StrPath
from lmdb_sql.text.passages import MAX_LINE_LENGTH, too_long

STDIN = "-"
USUAL_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
"""Those that are also written."""
COMPRESSION_SUFFIXES = (*USUAL_COMPRESSION_SUFFIXES, ".gzip", ".bgz", ".bzip2", ".zstd")
_CHUNK = 2**20
_HEAD = 4096


class NotTextError(InputError):
    """The file is of a kind that holds no plain text."""


def _open_bz2(stream: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "bz2")


@contextmanager
def _open_zstd(stream: IO[bytes]) -> Iterator[Any]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # `zstd --long=31` needs the largest window, which Arrow's reader does not allow.
    window = zstd.DecompressionParameter.window_log_max
    try:
        with zstd.open(stream, options={window: window.bounds()[1]}) as unpacked:
            yield unpacked
    except zstd.ZstdError as error:
        raise OSError(error) from None


class _XzStreams(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._unpacker = lzma.LZMADecompressor()

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._unpacker.eof:
                packed = self._unpacker.unused_data
                while not (packed := packed.lstrip(b"\0")):  # Padding may lie between streams.
                    if not (packed := self._stream.read(_CHUNK)):
                        return 0
                self._unpacker = lzma.LZMADecompressor()
            elif self._unpacker.needs_input and not (packed := self._stream.read(_CHUNK)):
                raise EOFError("it ends in mid-stream")
            data = self._unpacker.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)


# bz2.open and lzma.open would end, without a word, at a later stream that is damaged.
_UNPACKERS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", _open_bz2),
    ".xz": (rb"\xfd7zXZ\x00", _XzStreams),
    ".zst": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _open_zstd),
}
_NOT_TEXT = {
    rb"%PDF-": "a PDF. Extract its text first, for example with pdftotext",
    rb"PK\x03\x04": "a zip archive, or a document such as docx or xlsx. Unpack it or save it as "
    "text; for a workbook, give `input_format='xlsx'`",
    rb"\xd0\xcf\x11\xe0": "an old Office file (doc or xls). Save it as text, CSV or xlsx",
    rb"\{\\rtf": "rich text (RTF). Save it as plain text",
    rb"PAR1\x15": "a Parquet file. Give `input_format='parquet'`",
    rb".{8}DUCK[\x40-\x60]\x00": "a DuckDB database. The store comes first, then the input files",
    rb".{257}ustar[ \x00]": "a tar archive. Unpack it and give the folder",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"mmap lm http://kheafield": "a KenLM binary model. Only its ARPA form can be read",
}


@contextmanager
def open_bytes(name: str) -> Iterator[io.BufferedReader]:
    """The unpacked bytes of a file. Compression is known by its signature, whatever the name."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if name == STDIN else stack.enter_context(open(name, "rb"))
            stream = _peekable(file)
            head = stream.peek()
            for signature, unpack in _UNPACKERS.values():
                if re.match(signature, head):
                    stream = _peekable(stack.enter_context(unpack(stream)))
            yield stream
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if isinstance(error, OSError) and error.errno:
            raise unreadable(name, error) from None
        raise InputError(
            f"{shown(name)} is truncated or damaged ({error}). Get a whole copy of it."
        ) from None


def compression_of(name: str) -> str:
    """As its usual extension, or empty."""
    with open(name, "rb") as file:
        head = file.read(_HEAD)
    return next((suffix for suffix, (sign, _) in _UNPACKERS.items() if re.match(sign, head)), "")


@contextmanager
def open_seekable(name: str) -> Iterator[IO[bytes]]:
    """For formats that keep their index at the end. A pipe or a packed file is copied first."""
    with open_bytes(name) as stream, ExitStack() as stack:
        if os.path.isfile(name) and not name.lower().endswith(COMPRESSION_SUFFIXES):
            yield stack.enter_context(open(name, "rb"))
        else:
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


class _WholeReads(io.RawIOBase):
    """Fills each read, so that a peek at a pipe sees more than its first few bytes."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _peekable(stream: Any) -> io.BufferedReader:
    return io.BufferedReader(_WholeReads(stream), _HEAD)


def shown(name: str) -> str:
    return "standard input" if name == STDIN else name


def storable(name: StrPath) -> str:
    """A file's name may hold bytes that are not UTF-8, which DuckDB cannot store."""
    return os.fsencode(name).decode(errors="backslashreplace")


def unpacked_name(name: str) -> str:
    """In lower case, and without the extension of its compression."""
    stem, suffix = os.path.splitext(name.lower())
    return stem if suffix in COMPRESSION_SUFFIXES else stem + suffix


def line_runs(name: str, encoding: str) -> Iterator[list[str]]:
    return (chunk.removesuffix("\n").split("\n") for chunk in text_chunks(name, encoding))


def whole_text(
    name: str, encoding: str, limit: int, remedy: str = "Split it up.", newline: str | None = None
) -> str:
    """For formats that cannot be read in pieces."""
    chunks, size = [], 0
    for chunk in text_chunks(name, encoding, newline=newline):
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            raise InputError(
                f"{shown(name)} is longer than {limit:,} characters, and its format is read "
                f"whole. {remedy}"
            )
    return "".join(chunks)


def text_chunks(name: str, encoding: str, *, newline: str | None = None) -> Iterator[str]:
    """The decoded text, in pieces that end at line ends, which become \\n unless `newline=""`."""
    return (chunk for _, chunk in numbered_chunks(name, encoding, newline=newline))


def numbered_chunks(
    name: str, encoding: str, *, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """The same pieces, each with the number of its first line."""
    codec = _codec(encoding)
    with open_bytes(name) as stream:
        for signature, kind in _NOT_TEXT.items():
            if re.match(signature, stream.peek(), re.DOTALL):
                raise NotTextError(f"{shown(name)} is not text but {kind}.")
        if stream.peek().startswith(codecs.BOM_UTF8) and not codec.startswith("utf-8"):
            raise InputError(f"{shown(name)} is marked as UTF-8. Leave out `encoding=` for it.")
        # Bad bytes pass as surrogates for now, so that their line can be named.
        text = io.TextIOWrapper(stream, codec, "surrogateescape", newline)
        lines_before = 0
        try:
            while chunk := text.read(_CHUNK):
                _check_decoded(chunk, name, encoding, lines_before)
                number = lines_before + 1
                lines_before += chunk.count("\n")
                started = len(chunk) - max(chunk.rfind("\n"), chunk.rfind("\r"))
                rest = text.readline(MAX_LINE_LENGTH - started + 2)
                if started + len(rest.rstrip("\r\n")) > MAX_LINE_LENGTH + 1:
                    raise too_long(f"Line {lines_before + 1:,} of {shown(name)}")
                _check_decoded(rest, name, encoding, lines_before)
                lines_before += 1
                # Files joined with `cat` bring a BOM each.
                yield number, (chunk + rest).removeprefix("\ufeff").replace("\n\ufeff", "\n")
        except UnicodeError as error:
            raise InputError(
                f"{shown(name)} is not valid {encoding} after line {lines_before:,} ({error}). "
                "Name its encoding with `encoding=`."
            ) from None


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"Cannot read {shown(name)}: {error.strerror}.")


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(
            f"{encoding!r} is not an encoding. Common ones are utf-8, cp1252, latin-1 and utf-16."
        ) from None


def _check_decoded(text: str, name: str, encoding: str, lines_before: int) -> None:
    def line_of(index: int) -> str:
        breaks = text.count("\n", 0, index)
        return f"line {lines_before + breaks + 1:,}"

    if "\0" in text:
        # UTF-16 has a NUL beside nearly every Latin letter; it must not be skipped as a binary.
        head = text[:200]
        is_utf16 = head.startswith(("\udcff\udcfe", "\udcfe\udcff")) or any(
            set(head[start::2]) == {"\0"} and head[1 - start :: 2].isascii() for start in (0, 1)
        )
        advice = "If it is UTF-16, as Windows saves it, give `encoding='utf-16'`."
        raise (InputError if is_utf16 or lines_before else NotTextError)(
            f"{shown(name)} has a NUL byte at {line_of(text.index(chr(0)))}, so it is not "
            f"{encoding} text. {'It may be damaged.' if lines_before else advice}"
        )
    if text.isascii():
        return
    try:
        text.encode()
    except UnicodeEncodeError as error:
        before = text[max(error.start - 30, 0) : error.start].rpartition("\n")[2]
        raise InputError(
            f"{shown(name)} is not {encoding}: {line_of(error.start)} has the byte "
            f"0x{ord(text[error.start]) & 0xFF:02x}{f' after {before!r}' if before else ''}. "
            "Name its encoding with `encoding=`, such as cp1252, latin-1 or utf-16."
        ) from None
