"""Opens a file, unpacks it and decodes it, and says what is wrong if it is not text."""

import codecs
import errno
import gzip
import io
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
"""Files with these extensions can be written as well as read."""
COMPRESSION_SUFFIXES = (*USUAL_COMPRESSION_SUFFIXES, ".gzip", ".bgz", ".bzip2", ".zstd")
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".md", ".html", ".srt")
_CHUNK = 2**20
_HEAD = 4096
_NAME_THE_ENCODING = "Name its encoding with `encoding=`, such as cp1252, latin-1 or utf-16-le."


class NotTextError(InputError):
    """The file is of a kind that holds no plain text."""


def _open_bz2(stream: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(stream, "bz2")


@contextmanager
def _open_xz(stream: Any) -> Iterator[Any]:
    import xz

    try:
        with xz.open(stream) as unpacked:
            yield unpacked
    except xz.XZError as error:
        raise EOFError(str(error)) from None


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


# bz2.open and lzma.open, and so xopen, end without an error at a later stream that is damaged.
_UNPACKERS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", _open_bz2),
    ".xz": (rb"\xfd7zXZ\x00", _open_xz),
    ".zst": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _open_zstd),
}
# The little-endian mark of UTF-32 begins with that of UTF-16, so it comes first.
_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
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
    rb"mmap lm http://kheafield": "a KenLM binary. It is read only as a model, and from a file "
    "that is not compressed, so unpack it first",
}


@contextmanager
def open_bytes(name: str) -> Iterator[io.BufferedReader]:
    """Opens and unpacks a file. Compression is known by its signature, whatever the name."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if name == STDIN else stack.enter_context(open(name, "rb"))
            stream = _peekable(file)
            if suffix := _compression(stream.peek()):
                packed: IO[bytes] = stream
                if suffix == ".xz":  # Its reader seeks, to start from the index at the end.
                    packed = file if file.seekable() else stack.enter_context(_copied(stream))
                stream = _peekable(stack.enter_context(_UNPACKERS[suffix][1](packed)))
            yield stream
    except (EOFError, OSError, zlib.error) as error:
        # A damaged xz index leads to a place before the start of the file.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise unreadable(name, error) from None
        raise InputError(
            f"{shown(name)} is truncated or damaged ({error}). Get a whole copy of it."
        ) from None


def compression_of(name: str) -> str:
    """Returns the usual extension of a file's compression, or "" if it has none."""
    with open(name, "rb") as file:
        return _compression(file.read(_HEAD))


def _compression(head: bytes) -> str:
    return next((suffix for suffix, (sign, _) in _UNPACKERS.items() if re.match(sign, head)), "")


@contextmanager
def open_seekable(name: str) -> Iterator[IO[bytes]]:
    """Opens a format whose index is at the end. A pipe or a packed file is copied first."""
    with open_bytes(name) as stream:
        is_plain = name != STDIN and os.path.isfile(name) and not compression_of(name)
        with open(name, "rb") if is_plain else _copied(stream) as file:
            yield file


@contextmanager
def _copied(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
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
    """Returns the name in lower case, and without the extension of its compression."""
    stem, suffix = os.path.splitext(name.lower())
    return stem if suffix in COMPRESSION_SUFFIXES else stem + suffix


def line_runs(name: str, encoding: str | None) -> Iterator[list[str]]:
    return (chunk.removesuffix("\n").split("\n") for chunk in text_chunks(name, encoding))


def text_lines(name: str, encoding: str | None) -> Iterator[str]:
    return (line for run in line_runs(name, encoding) for line in run)


def whole_text(
    name: str, encoding: str, limit: int, remedy: str = "Split it up.", newline: str | None = None
) -> str:
    """Reads all of a file whose format cannot be parsed in pieces."""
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


def text_chunks(name: str, encoding: str | None, *, newline: str | None = None) -> Iterator[str]:
    """Decodes a file in chunks of whole lines. Line ends become \\n unless `newline=""`."""
    return (chunk for _, chunk in numbered_chunks(name, encoding, newline=newline))


def numbered_chunks(
    name: str, encoding: str | None, *, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """Yields what `text_chunks` does, with the number of each chunk's first line.

    `encoding` is None for a file that has no such option, and is therefore UTF-8.
    """
    with open_bytes(name) as stream:
        head = stream.peek()
        codec = codec_of(head, encoding or "utf-8")
        for signature, kind in _NOT_TEXT.items():
            if re.match(signature, head, re.DOTALL):
                raise NotTextError(f"{shown(name)} is not text but {kind}.")
        remedy = _NAME_THE_ENCODING if encoding and codec == encoding else "Save it as UTF-8."
        if b"\0" in head and b"\0" not in "\n".encode(codec):
            # A folder's import skips a binary file, but must not skip one that is named as text.
            is_named_text = unpacked_name(name).endswith(_TEXT_SUFFIXES)
            raise (InputError if is_named_text else NotTextError)(
                f"{shown(name)} has NUL bytes, so it is a binary file, or UTF-16 without a BOM. "
                f"{remedy}"
            )
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(codec)(), newline is None
        )
        number, rest, is_last = 1, "", False
        while not is_last:
            block = stream.read(_CHUNK)
            is_last = not stream.peek()
            try:
                text = decoder.decode(block, is_last)
            except UnicodeError as error:
                cause = f"{codec.removesuffix('-sig')}: {_undecodable(error, number)}"
                raise InputError(f"{shown(name)} is not {cause}. {remedy}") from None
            if "\0" in text:
                number += text.count("\n", 0, text.index("\0"))
                raise InputError(f"Line {number:,} of {shown(name)} has a NUL. It may be damaged.")
            if len(rest) + len(text.partition("\n")[0].partition("\r")[0]) > MAX_LINE_LENGTH:
                raise too_long(f"Line {number:,} of {shown(name)}")
            end = len(text) if is_last else max(text.rfind("\n"), text.rfind("\r")) + 1
            if end or is_last:
                chunk, rest = rest + text[:end], ""
                if chunk:  # Files joined with `cat` bring a BOM each.
                    yield number, chunk.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                number += chunk.count("\n")
            rest += text[end:]


def codec_of(head: bytes, encoding: str) -> str:
    """The encoding that the BOM at the start of a file names, or else the given one."""
    try:
        "".encode(encoding)
    except LookupError:
        raise UsageError(
            f"{encoding!r} is not an encoding. Common ones are utf-8, cp1252, latin-1 and utf-16."
        ) from None
    marked = (codec for codec, marks in _BYTE_ORDER_MARKS.items() if head.startswith(marks))
    return next(marked, encoding)


def _undecodable(error: UnicodeError, first_line: int) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return str(error)
    lines = error.object[: error.start].decode(error.encoding, "replace").split("\n")
    after = f" after {lines[-1][-30:]!r}" if lines[-1] else ""
    byte = error.object[error.start]
    return f"line {first_line + len(lines) - 1:,} has the byte 0x{byte:02x}{after}"


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"Cannot read {shown(name)}: {error.strerror}.")
