"""Runs the steps of a plan on Spark. Each goes to Parquet, so a job that died can resume."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as f

from lmdb_sql.build.plan import Step
from lmdb_sql.spark.files import Files

# monotonically_increasing_id keeps the partition above this many bits.
_ROW_BITS = 33
# Row groups are small, so that DuckDB's look-ups in an external model read little.
_ROW_GROUP_BYTES = 2**21
_ROWS_AT_ONCE = 2**20


def own_session(spark: SparkSession, input_bytes: int) -> SparkSession:
    """Starts a session on the caller's cluster that has views and settings of its own."""
    session = spark.newSession()
    # A broadcast table would pass through the driver.
    session.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
    session.conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", -1)
    session.conf.set("spark.sql.files.ignoreMissingFiles", False)
    session.conf.set("spark.sql.files.ignoreCorruptFiles", False)
    # Spark's fixed 200 is slow for little text, and far too few for much.
    partitions = max(2 * spark.sparkContext.defaultParallelism, input_bytes // 2**22)
    chosen = spark.conf.get("spark.sql.shuffle.partitions", None)
    session.conf.set("spark.sql.shuffle.partitions", chosen or min(partitions, 50_000))
    return session


class SparkRunner:
    """The session can read the result of each step by its name."""

    def __init__(self, spark: SparkSession, folder: str) -> None:
        self._spark = spark
        self._files = Files(spark)
        self._folder = folder

    def is_done(self, name: str) -> bool:
        return self._files.exists(f"{self._folder}/{name}/_DONE")

    def keep(self, name: str, make: Callable[[], DataFrame]) -> DataFrame:
        uri = f"{self._folder}/{name}"
        if not self.is_done(name):
            self._spark.sparkContext.setJobDescription(f"lmdb-sql: {name}")
            try:
                writer = make().write.mode("overwrite").option("compression", "zstd")
                writer.option("parquet.block.size", _ROW_GROUP_BYTES).parquet(uri)
            finally:
                self._spark.sparkContext.setJobDescription(None)  # type: ignore[arg-type]
            self._files.touch(f"{uri}/_DONE")
        frame = self._spark.read.parquet(uri)
        frame.createOrReplaceTempView(name)
        return frame

    def run(self, step: Step) -> None:
        if step.numbered_by:
            self._numbered(step).createOrReplaceTempView(step.name)
        elif step.doing:
            self.keep(step.name, lambda: self._spark.sql(step.select))
        else:
            self._spark.sql(step.select).createOrReplaceTempView(step.name)

    def _numbered(self, step: Step) -> DataFrame:
        """A window would need one partition. So each numbers its own rows, and gets an offset."""
        select = f"select * from ({step.select}) order by {step.numbered_by}"
        frame = self.keep(
            step.name,
            lambda: self._spark.sql(select).withColumn("place", f.monotonically_increasing_id()),
        )
        partition = f.shiftright("place", _ROW_BITS)
        sizes = {row[0]: row[1] for row in frame.groupBy(partition).count().collect()}
        firsts = accumulate((sizes.get(at, 0) for at in range(max(sizes, default=0))), initial=1)
        within = f.col("place").bitwiseAND(2**_ROW_BITS - 1)
        return frame.withColumn("place", f.get(f.lit(list(firsts)), partition.cast("int")) + within)

    def rows_of(self, name: str, scratch: Path) -> Iterator[pa.Table]:
        """Yields the rows of a step in order. Each of its files passes through a local folder."""
        uris = [file.uri for file in self._files.named(f"{self._folder}/{name}")]
        for uri in sorted(uris, key=lambda uri: (len(uri), uri)):  # Part 100000 follows part 99999.
            self._files.download(uri, scratch / "part")
            with parquet.ParquetFile(scratch / "part") as part:
                yield from map(pa.table, part.iter_batches(_ROWS_AT_ONCE))

    def forget(self, names: list[str]) -> None:
        """Deletes these steps, and the job's folder if nothing else is in it."""
        for name in names:
            self._files.delete(f"{self._folder}/{name}/_DONE")
            self._files.delete(f"{self._folder}/{name}")
        self._files.delete_if_empty(self._folder)
