"""The routes: each calls the method of its name on a loaded model."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import pyarrow as pa
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import create_model
from starlette.exceptions import HTTPException

from lmdb_sql.core.errors import PARAMETER, Error, NotFoundError, StoreError, StoreLockedError
from lmdb_sql.core.results import Classification, Completion, Factor, NextWord
from lmdb_sql.files.text_rows import as_json
from lmdb_sql.server import bodies
from lmdb_sql.server.guard import refusal
from lmdb_sql.server.page import add_page
from lmdb_sql.server.registry import Entry, ModelRegistry
from lmdb_sql.store.model import LoadedModel

# Each method, with its arguments and its result, or the type of a row of that.
_METHODS: dict[str, tuple[type[bodies.Body], Any]] = {
    "prob": (bodies.Prob, float | None),
    "next_words": (bodies.NextWordsBody, NextWord),
    "complete": (bodies.Complete, Completion),
    "fill": (bodies.Fill, Completion),
    "correct": (bodies.Correct, str),
    "correct_many": (bodies.CorrectMany, list[dict[str, Any]]),
    "score": (bodies.Score, float | None),
    "explain": (bodies.Score, Factor),
    "classify": (bodies.Classify, Classification),
    "generate": (bodies.Generate, str | list[str]),
}
# A keystroke's question takes less time than handing it to a thread does.
_QUICK_METHODS, _QUICK_BYTES = ("prob", "complete"), 2000
_Refusal = create_model("Refusal", error=(str, ...))


def app_for(registry: ModelRegistry) -> FastAPI:
    app = FastAPI(
        title="lmdb-sql",
        version=version("lmdb-sql"),
        docs_url=None,  # Those pages load their scripts from the network.
        redoc_url=None,
        responses={"4XX": {"model": _Refusal}, 503: {"model": _Refusal}},
        exception_handlers=dict.fromkeys([Error, RequestValidationError, HTTPException], _refused),
    )
    for method, (body, result) in _METHODS.items():
        app.post(
            f"/api/models/{{name}}/{method}",
            name=method,
            description=getattr(LoadedModel, method).__doc__,
            response_model=_described(method, result),
        )(_endpoint(registry, method, body))

    @app.post("/api/models/{name}/find", response_model=_described("find", list[dict[str, Any]]))
    def find(name: str, body: bodies.Find) -> Response:
        """The lines of the model's corpus that have the phrase. `*` is any one word."""
        return _answer(registry.find(name, body.label, body.phrase, body.width, body.limit))

    @app.get("/api/models", response_model=_described("models", list[dict[str, Any]]))
    async def models() -> Response:
        """The models that are served. One with an `error` could not be loaded."""
        return _answer([_listed(entry) for _, entry in sorted(registry.entries.items())])

    add_page(app, registry)
    return app


def _listed(entry: Entry) -> dict[str, Any]:
    record, tokenizer = entry.record, entry.record.tokenizer
    return {
        **{field: getattr(record, field) for field in ("name", "corpus", "order", "smoothing")},
        "tokenizer": tokenizer.name,
        "ngrams": record.ngrams,
        "labels": entry.model.labels if entry.model else [],
        "is_stale": record.is_stale,
        "error": entry.problem,
        "version": record.storage,
        "tokenizer_version": f"{tokenizer.schema} {tokenizer.digest or ''}".strip(),
        **{field: getattr(record, field) for field in ("needs_refresh", "sums_to_one")},
        "has_words": tokenizer.has_words,
        "is_whole": record.is_trained and "prune" not in record.options,
    }


def _endpoint(registry: ModelRegistry, method: str, kind: type[bodies.Body]) -> Callable[..., Any]:
    def answer(name: str, body: bodies.Body) -> Response:
        arguments = dict(vars(body))
        label = arguments.pop("label", None)
        model = registry.model(name, label)
        if not arguments.get("original"):
            return _answer(getattr(model, method)(**arguments))
        with registry.leased() as store:
            return _answer(store.model(name, label=label).generate(**arguments))

    async def route(name: str, body: kind, request: Request) -> Response:  # type: ignore[valid-type]
        is_quick = method in _QUICK_METHODS and getattr(body, "words", 1) == 1
        if is_quick and len(await request.body()) < _QUICK_BYTES:
            return answer(name, body)
        return await run_in_threadpool(answer, name, body)

    return route


def _answer(result: Any) -> Response:
    if isinstance(result, Classification):
        result = [result]
    if isinstance(result, pa.Table):
        result = result.to_pylist()
    if isinstance(result, list):
        result = [row._asdict() if hasattr(row, "_asdict") else row for row in result]
    return Response(as_json({"result": result}), media_type="application/json")


def _described(method: str, result: Any) -> Any:
    """Describes an answer for OpenAPI, with rows as objects."""
    if hasattr(result, "_fields"):
        fields: dict[str, Any] = {
            name: (kind, ...) for name, kind in result.__annotations__.items()
        }
        result = list[create_model(result.__name__, **fields)]  # type: ignore[misc]
    return create_model(f"{method.title().replace('_', '')}Answer", result=(result, ...))


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, f"{error.detail}. /openapi.json lists what there is.")
    if isinstance(error, RequestValidationError):
        return refusal(422, " ".join(map(_fault, error.errors()[:5])))
    if isinstance(error, StoreLockedError):
        return refusal(503, "The store is busy. Try again in a moment.")
    status = (
        404 if isinstance(error, NotFoundError) else 503 if isinstance(error, StoreError) else 400
    )
    message = re.sub(r"`model\.(\w+)\(\)`", r"`\1`", str(error))
    return refusal(status, PARAMETER.sub(r"`\1`", message))


def _fault(found: dict[str, Any]) -> str:
    place = found["loc"][1:2]
    if found["type"] == "value_error":
        return f"{found['ctx']['error']}."
    if place and isinstance(place[0], str):
        return f"`{place[0][:100]}`: {found['msg']}."
    return "The body must be a JSON object of arguments, sent as application/json."
