"""This is not KenLM. It forwards to `lmdb_sql.kenlm`, which has KenLM's names and numbers."""

try:
    from lmdb_sql.kenlm import *  # noqa: F403
    from lmdb_sql.kenlm import __all__ as __all__
except ModuleNotFoundError as error:
    if error.name != "lmdb_sql":
        raise
    raise ModuleNotFoundError(
        "This `kenlm` is not KenLM: it forwards to lmdb-sql, which is not installed. Install that, "
        "or run `pip uninstall kenlm` and install KenLM itself.",
        name=error.name,
    ) from None
