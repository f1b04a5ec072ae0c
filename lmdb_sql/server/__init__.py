"""Models over HTTP, with a live page. It needs the extra `serve`."""

from importlib.util import find_spec

from lmdb_sql.core.errors import UsageError

if not (find_spec("fastapi") and find_spec("uvicorn")):
    raise UsageError(
        "The server needs FastAPI and uvicorn. Install lmdb-sql with the extra `serve`, or run "
        "`pip install fastapi uvicorn`."
    )
