"""Files as Spark reaches them, through Hadoop: local, HDFS or an object store."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from pyspark.sql import SparkSession

from lmdb_sql.core.errors import InputError
from lmdb_sql.core.options import JOB_PREFIX, StrPath

PATTERN_SIGNS = re.compile(r"[][*?{}\\]")


class File(NamedTuple):
    uri: str
    size: int
    modified: int


def is_uri(name: str) -> bool:
    return bool(re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+:/", name))


def absolute(name: StrPath) -> str:
    """A bare path is local, whatever the cluster's default file system."""
    name = os.fspath(name)
    return name.rstrip("/") if is_uri(name) else f"file:{Path(name).expanduser().resolve()}"


def local_path(uri: str) -> Path | None:
    return Path(re.sub("^file:/+", "/", uri)) if uri.startswith("file:") else None


def unpatterned(uri: str) -> str:
    """Escapes the signs of a pattern, or Spark would read f1.txt for f[1].txt."""
    return PATTERN_SIGNS.sub(r"\\\g<0>", uri)


class Files:
    def __init__(self, spark: SparkSession) -> None:
        self._java: Any = spark._jvm
        self._settings = spark._jsc.hadoopConfiguration()

    def _at(self, uri: str) -> tuple[Any, Any]:
        path = self._java.org.apache.hadoop.fs.Path(uri)
        return path.getFileSystem(self._settings), path

    def exists(self, uri: str) -> bool:
        system, path = self._at(uri)
        return bool(system.exists(path))

    def touch(self, uri: str) -> None:
        system, path = self._at(uri)
        system.create(path).close()

    def delete(self, uri: str) -> None:
        system, path = self._at(uri)
        system.delete(path, True)

    def delete_if_empty(self, uri: str) -> None:
        system, path = self._at(uri)
        if not len(system.listStatus(path)):
            system.delete(path, False)

    def download(self, uri: str, to: Path) -> None:
        system, path = self._at(uri)
        system.copyToLocalFile(False, path, self._at(absolute(to))[1], True)

    def named(self, uri: str) -> list[File]:
        """Lists the file, all that is below the folder, or what the pattern matches, by name."""
        system, path = self._at(uri)
        found = [system.getFileStatus(path)] if system.exists(path) else system.globStatus(path)
        if not found:
            raise InputError(f"There is no file {uri}.")
        return sorted(file for status in found for file in self._below(system, status))

    def _below(self, system: Any, status: Any) -> list[File]:
        if not status.isDirectory():
            return [
                File(status.getPath().toString(), status.getLen(), status.getModificationTime())
            ]
        return [
            file
            for inner in system.listStatus(status.getPath())
            if not inner.getPath().getName().startswith((".", "_", JOB_PREFIX))
            for file in self._below(system, inner)
        ]
