"""Lists the files and folders that the user named, and reads each file as passages."""

import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.options import LINE_MODES, Paths, check_choice
from lmdb_sql.core.reporting import log
from lmdb_sql.core.store_files import logs_of
from lmdb_sql.files.formats import INPUT_FORMATS
from lmdb_sql.files.streams import (
    STDIN,
    USUAL_COMPRESSION_SUFFIXES,
    NotTextError,
    shown,
    unpacked_name,
    unreadable,
)
from lmdb_sql.files.wrapping import unwrapped_cells
from lmdb_sql.text.passages import Passages, ReadOptions

_FORMAT_OF_EXTENSION = {
    extension: name for name, form in INPUT_FORMATS.items() for extension in form.extensions.split()
}


@dataclass
class InputFile:
    name: str
    options: ReadOptions
    is_in_folder: bool = False
    was_skipped: bool = False

    @cached_property
    def path(self) -> Path | None:
        """Where the file is, unless it is a stream, whose name says nothing of its content."""
        is_stream = self.name == STDIN or self.name.startswith("/dev/")
        return None if is_stream or not os.path.isfile(self.name) else Path(self.name).resolve()

    @property
    def format(self) -> str:
        return format_of(self.name, self.options)

    def read(self) -> Iterator[Passages]:
        form = INPUT_FORMATS[self.format]
        runs = resolve_name(f"lmdb_sql.files.{form.reader}")(self.name, self.options)
        if form.is_table:
            runs = unwrapped_cells(runs, self.options.lines, shown(self.name))
        try:
            first = next(runs, None)
        except NotTextError as error:
            if not self.is_in_folder:
                raise
            log.warning("Skipped: %s", error)
            self.was_skipped = True
            return
        if first:
            yield first._replace(starts_file=True)
            yield from runs


def suffix_of(name: str) -> str:
    """Gives the extension that says what a file holds, such as jsonl for a.ndjson.gz."""
    path = Path(name.lower())
    if path.suffix in USUAL_COMPRESSION_SUFFIXES:
        path = path.with_suffix("")
    return _FORMAT_OF_EXTENSION.get(path.suffix[1:], path.suffix[1:])


def format_of(name: str, options: ReadOptions) -> str:
    extension = Path(unpacked_name(name)).suffix[1:]
    return options.input_format or _FORMAT_OF_EXTENSION.get(extension, "text")


def line_mode(lines: str, is_prose: bool) -> str:
    """`auto` is for tokenizers that find sentences. To the others, each line is one."""
    check_choice("lines", lines, LINE_MODES)
    return "unwrapped" if lines == "auto" and not is_prose else lines


def names_in(paths: Paths) -> list[str]:
    if hasattr(paths, "columns"):
        raise UsageError("Expected the names of files, but got a table. Save it as Parquet first.")
    return [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]


def input_files(
    paths: Paths, options: ReadOptions, is_prose: bool, store: Path | None
) -> list[InputFile]:
    """Checks every name before any is read, and lists folders with all that is below them."""
    options = replace(options, lines=line_mode(options.lines, is_prose))
    if options.input_format is not None:
        check_choice("input_format", options.input_format, INPUT_FORMATS)
    files = []
    for name in names_in(paths):
        refuse_store(name, store)
        if name != STDIN and os.path.isdir(name):
            found = [file for file in files_below(name) if not _is_store(file, store)]
            if not found:
                raise InputError(f"The folder {name} has no files.")
            files += [InputFile(file, options, is_in_folder=True) for file in found]
        elif "://" in name and not os.path.exists(name):  # It may hold a password.
            raise InputError("A URL is no file. For a database, use `store.import_query()`.")
        elif name != STDIN and not os.path.exists(name):
            raise InputError(f"There is no file {name!r}. Give a file, a folder or - for input.")
        elif options.text_column and not INPUT_FORMATS[format_of(name, options)].is_table:
            raise UsageError(
                f"`text_column=` is for tables, but {name} would be read as "
                f"{format_of(name, options)}. "
                "Say what it is with `input_format=`, or import it by itself."
            )
        else:
            files.append(InputFile(name, options))
    if not files:
        raise UsageError("No file was given.")
    return files


def read_files(
    paths: Paths, options: ReadOptions, store: Path | None, is_prose: bool
) -> Iterator[Passages]:
    files = input_files(paths, options, is_prose, store)
    return (run for file in files for run in file.read())


def refuse_store(name: str, store: Path | None) -> None:
    if os.path.exists(name) and _is_store(name, store):
        raise InputError(f"{name} is the store itself. Give the file to read.")


def _is_store(name: str, store: Path | None) -> bool:
    if store is None or name == STDIN:
        return False
    return Path(name).resolve() in logs_of(store) or os.path.samefile(name, store)


def files_below(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    hidden = (".", "~$", "__MACOSX", "desktop.ini", "Thumbs.db")
    # Spark hides all names with a leading _, but others keep text there, as in _posts or _index.md.
    markers = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_(vacuum)?\d+")
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith(hidden))
        for name in sorted({"_spark_metadata", "_temporary"}.intersection(folders)):
            log.warning(
                "Skipped %s: Spark keeps its log or unfinished output there. "
                "Name it to have it read.",
                os.path.join(parent, name),
            )
            folders.remove(name)
        for link in filter(os.path.islink, (os.path.join(parent, name) for name in folders)):
            log.warning("Skipped %s: it is a link to a folder. Name it to have it read.", link)
        for name in sorted(names):
            path = os.path.join(parent, name)
            if name.startswith(hidden) or name.endswith("~") or markers.fullmatch(name):
                continue
            try:
                mode = os.stat(path).st_mode
            except OSError as error:
                if os.path.islink(path):
                    raise InputError(
                        f"{path} is a broken link: {error.strerror}. Mend it or remove it."
                    ) from None
                refuse(error)
            if not stat.S_ISREG(mode):
                raise InputError(
                    f"{path} is a pipe, a socket or a device. Move it out of {folder}."
                )
            yield path
