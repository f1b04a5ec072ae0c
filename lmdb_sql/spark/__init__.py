"""Training and scoring on Spark. It needs the extra `spark`, and the core never imports it."""

from importlib.util import find_spec

from lmdb_sql.core.errors import UsageError

if not find_spec("pyspark"):
    raise UsageError(
        "Spark needs the library pyspark, and Java 17. Install lmdb-sql with the extra `spark`, "
        "or run `pip install pyspark`."
    )

from lmdb_sql.spark.scoring import score
from lmdb_sql.spark.training import train

__all__ = ["score", "train"]
