"""Opens a model wherever it is: in a store, a model file or an ARPA file."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from lmdb_sql.core.errors import NotFoundError
from lmdb_sql.core.options import DEFAULT_WAIT, StrPath
from lmdb_sql.core.records import Label
from lmdb_sql.files.streams import open_bytes
from lmdb_sql.store.backend import of_file
from lmdb_sql.store.model import LoadedModel, checked_threads

# Toolkits write a few lines of comments before an ARPA file's header.
_HEAD_BYTES = 2**16


class Kind(Enum):
    STORE = auto()
    MODEL_FILE = auto()
    ARPA = auto()


def kind_of(path: Path) -> Kind:
    """By its bytes. What is neither of the others is left to the store, to say what is wrong."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        return Kind.ARPA  # A pipe can be read only once.
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError:  # Windows does not let us look into a store that is being written.
        return Kind.STORE
    if head.startswith(b"ARROW1"):
        return Kind.MODEL_FILE
    if head[8:] == b"DUCK":
        return Kind.STORE
    with open_bytes(str(path)) as stream:
        is_arpa = re.search(rb"\\\0*d\0*a\0*t\0*a\0*\\|^mmap lm ", stream.read(_HEAD_BYTES))
    return Kind.ARPA if is_arpa else Kind.STORE


def load(
    path: StrPath,
    model: str | None = None,
    *,
    label: Label | None = None,
    threads: int | None = None,
    wait: float = DEFAULT_WAIT,
    memory_limit: str | None = None,
    allow_path: StrPath | Iterable[StrPath] = (),
) -> LoadedModel:
    """Opens a model for fast answers, and holds no lock afterwards.

    Args:
        path: A model file, which is mapped, or a store or an ARPA file, which is read into memory.
        model: The name of the model, if the store has several.
        label: The label of one member of a group.
        threads: How many threads to use. The default is one for each core.
        wait: How many seconds to wait if another process has the store locked.
        memory_limit: A model that needs more memory than this, such as "4GB", is refused.
        allow_path: The folder of an external model.

    Examples:
        >>> model.compile("whale.lm")
        >>> round(lmdb_sql.load("whale.lm").prob("whale", context="the"), 3)
        0.591
    """
    file = Path(path).expanduser()
    if (kind := kind_of(file)) is Kind.MODEL_FILE:
        return _named(LoadedModel(of_file(file.resolve(), label, checked_threads(threads))), model)
    from lmdb_sql.db.shared_connection import has_writer
    from lmdb_sql.store.store import connect

    if kind is Kind.ARPA:
        with connect(memory_limit=memory_limit) as store:
            loaded = _named(store.import_arpa(file).load(threads=threads), model)
        return loaded if label is None else loaded.member(label)
    with connect(
        path,
        read_only=not has_writer(file.resolve()),
        create=False,
        wait=wait,
        memory_limit=memory_limit,
        allow_path=allow_path,
    ) as store:
        return store.model(model, label=label).load(threads=threads)


def _named(model: LoadedModel, name: str | None) -> LoadedModel:
    if name is not None and name.lower() != model.name.lower():
        raise NotFoundError(f"The file is not a store, and has only the model {model.name}.")
    return model
