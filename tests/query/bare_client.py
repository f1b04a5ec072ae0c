"""An analyst with nothing but DuckDB: runs the statements on standard input, and prints JSON."""

import json
import sys

import duckdb

results = []
config = {"autoload_known_extensions": False, "autoinstall_known_extensions": False}
with duckdb.connect(sys.argv[1], read_only=True, config=config) as connection:
    for statement in json.load(sys.stdin):
        try:
            results.append(connection.execute(statement).fetchall())
        except duckdb.Error as error:
            results.append(str(error))
print(json.dumps({"version": duckdb.__version__, "results": results}, default=str))
