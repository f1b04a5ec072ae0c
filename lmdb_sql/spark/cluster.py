"""A SparkSession for the command line, and Spark's errors as ours."""

import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from lmdb_sql.core.errors import InputError, QueryError, UsageError

# This comes before our message in the traceback that Spark sends from an executor.
BAD_INPUT = f"{InputError.__name__}: "


def require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    version = re.search(r'version "(\d+)', said)
    if not version or int(version[1]) < 17:
        raise UsageError(
            "Spark needs Java 17 or later, on the PATH or in JAVA_HOME. Install it, for example as "
            "the package openjdk-17-jre-headless."
        )


@contextmanager
def started(master: str, settings: dict[str, str]) -> Iterator[SparkSession]:
    if not re.match(r"yarn$|local(-cluster)?(\[.+\])?$|\w+://", master):
        raise UsageError(
            f"`master=` is local[*], yarn or a URL such as spark://HOST:7077, not {master}."
        )
    require_java()
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    defaults = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
    if master.startswith("local"):
        # On one machine, nothing listens on its network, and executors run this very Python.
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        defaults["spark.ui.enabled"] = "false"
    with spark_errors("Spark did not start"):
        builder = SparkSession.builder.appName("lmdb-sql").master(master)
        spark = builder.config(map={**defaults, **settings}).getOrCreate()
    try:
        yield spark
    finally:
        with suppress(Py4JError, OSError):  # After Ctrl-C, Java has gone already.
            spark.stop()


@contextmanager
def spark_errors(what: str) -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError) as error:
        message = str(error)  # An executor's error arrives only as text, inside a Java trace.
        if ours := re.findall(f"{BAD_INPUT}(.*)", message):
            raise InputError(ours[-1].partition(" SQLSTATE")[0]) from None
        if "No module named 'lmdb_sql" in message:
            raise UsageError("Install lmdb-sql in the Python of the executors too.") from None
        cause = re.sub(r"(?m)^(An error occurred while|\s+at |\s+\.\.\. ).*\n?", "", message)
        cause = cause.strip(": ")[:1500].strip()
        if re.search(r"FAILED_READ_FILE|CANNOT_READ_FILE", message):
            raise InputError(
                f"A file is gone, damaged or packed in a way that Spark cannot read: {cause}"
            ) from error
        raise QueryError(f"{what}: {cause}") from error
