"""Opens a model wherever it is: in a store, a model file, a KenLM binary or an ARPA file."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path

from lmdb_sql.core.errors import NotFoundError, UsageError
from lmdb_sql.core.options import DEFAULT_WAIT, StrPath
from lmdb_sql.core.records import Label
from lmdb_sql.core.tokenizers import Tokenizer, tokenizer_named
from lmdb_sql.files.streams import STDIN, open_bytes
from lmdb_sql.store.backend import Backend
from lmdb_sql.store.model import LoadedModel, checked_threads

# Toolkits write a few lines of comments before an ARPA file's header.
_HEAD_BYTES = 2**16
_KENLM = b"mmap lm "


class Kind(Enum):
    STORE = auto()
    MODEL_FILE = auto()
    ARPA = auto()
    KENLM = auto()


def kind_of(path: Path) -> Kind:
    """By its bytes. What is none of the others is left to the store, to say what is wrong."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        return Kind.ARPA  # A pipe can be read only once.
    try:
        with path.open("rb") as file:
            head = file.read(12)
    except OSError:  # Windows does not let us look into a store that is being written.
        return Kind.STORE
    if head.startswith(b"ARROW1"):
        return Kind.MODEL_FILE
    if head.startswith(_KENLM):
        return Kind.KENLM
    if head[8:] == b"DUCK":
        return Kind.STORE
    with open_bytes(str(path)) as stream:
        is_arpa = re.search(rb"\\\0*d\0*a\0*t\0*a\0*\\|^mmap lm ", stream.read(_HEAD_BYTES))
    return Kind.ARPA if is_arpa else Kind.STORE


def is_kenlm_binary(name: str) -> bool:
    """A pipe or a compressed file is not, because it cannot be mapped."""
    return name != STDIN and os.path.isfile(name) and kind_of(Path(name)) is Kind.KENLM


def load(
    path: StrPath,
    model: str | None = None,
    *,
    label: Label | None = None,
    tokenizer: str | None = None,
    keep_case: bool = False,
    threads: int | None = None,
    wait: float = DEFAULT_WAIT,
    memory_limit: str | None = None,
    allow_path: StrPath | Iterable[StrPath] = (),
) -> LoadedModel:
    """Opens a model for fast answers, and holds no lock afterwards.

    Args:
        path: A model file or a KenLM binary, which is mapped, or a store or an ARPA file, which is
            read into memory.
        model: The name of the model, if the store has several.
        label: The label of one member of a group.
        tokenizer: How to split text for a KenLM binary or an ARPA file, which do not say. The
            default is `whitespace`.
        keep_case: With the tokenizer `words`, whether to keep capital letters.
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
    kind, splitting = kind_of(file), "whitespace" if tokenizer is None else tokenizer
    if kind is Kind.KENLM:
        splitter = tokenizer_named(splitting, keep_case)
        return _chosen(
            _kenlm_file(file.resolve(), splitter, checked_threads(threads)), model, label
        )
    if kind is not Kind.ARPA and file.exists():
        refuse_tokenizer(tokenizer, keep_case)
    if kind is Kind.MODEL_FILE:
        return _chosen(_model_file(file.resolve(), checked_threads(threads)), model, label)
    from lmdb_sql.db.shared_connection import has_writer
    from lmdb_sql.store.store import connect

    if kind is Kind.ARPA:
        with connect(memory_limit=memory_limit) as store:
            imported = store.import_arpa(file, tokenizer=splitting, keep_case=keep_case)
            return _chosen(imported.load(threads=threads).backend, model, label)
    with connect(
        path,
        read_only=not has_writer(file.resolve()),
        create=False,
        wait=wait,
        memory_limit=memory_limit,
        allow_path=allow_path,
    ) as store:
        return store.model(model, label=label).load(threads=threads)


def refuse_tokenizer(tokenizer: str | None, keep_case: bool) -> None:
    if tokenizer is not None or keep_case:
        raise UsageError(
            "This model has its own tokenizer. `tokenizer=` and `keep_case=True` are for KenLM's "
            "binary files and ARPA files."
        )


def _chosen(backend: Backend, name: str | None, label: Label | None) -> LoadedModel:
    model = LoadedModel(backend.member(label))
    if name is not None and name.lower() != model.name.lower():
        raise NotFoundError(f"The file is not a store, and has only the model {model.name}.")
    return model


def _model_file(path: Path, threads: int | None) -> Backend:
    from lmdb_sql.query.model_file import ModelFile

    file = ModelFile(path)
    return Backend(file.predictor(threads), file, partial(_model_file, path, threads))


def _kenlm_file(
    path: Path, tokenizer: Tokenizer, threads: int | None, definition: str | None = None
) -> Backend:
    """A pickle brings the definition of a sub-word tokenizer, so that it is fetched only once."""
    from lmdb_sql.query.kenlm_file import KenlmFile
    from lmdb_sql.query.kenlm_model import predictor_of

    file = KenlmFile(path)
    if tokenizer.has_pieces and definition is None:
        from lmdb_sql.corpus.definitions import digest_of
        from lmdb_sql.text.piece_libraries import download

        definition = download(tokenizer)
        tokenizer = replace(tokenizer, digest=digest_of(definition))
    opener = partial(_kenlm_file, path, tokenizer, threads, definition)
    return Backend(predictor_of(file, tokenizer, definition, threads), file, opener)
