"""The live page's files, and the routes that only it uses. They may change with it."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Response

from lmdb_sql.core.options import check_text
from lmdb_sql.files.text_rows import as_json
from lmdb_sql.server import bodies
from lmdb_sql.server.guard import refusal
from lmdb_sql.server.page_reading import reading
from lmdb_sql.server.page_typing import at_caret
from lmdb_sql.server.page_word import spaced, word_at
from lmdb_sql.server.page_writing import written_on
from lmdb_sql.server.registry import ModelRegistry
from lmdb_sql.store.model import LoadedModel

_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_LINES, _WORDS_AROUND, _PIECES_AROUND = 5, 7, 30
_QUESTIONS: dict[str, tuple[type[bodies.OfPage], Callable[..., Any]]] = {
    "typing": (bodies.Typing, lambda model, **given: model.backend.ask(at_caret, **given)),
    "writing": (bodies.Writing, lambda model, **given: model.backend.ask(written_on, **given)),
    "reading": (bodies.Reading, reading),
    "word": (bodies.Word, word_at),
}


def add_page(app: FastAPI, registry: ModelRegistry) -> None:
    for file in (files("lmdb_sql.server") / "static").iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            path = f"/{file.name.removesuffix('index.html')}"
            app.get(path, include_in_schema=False)(_sending(file.read_bytes(), media_type))

    def lines(model: LoadedModel, text: str) -> list[dict[str, Any]]:
        width = _WORDS_AROUND if model.backend.record.tokenizer.has_words else _PIECES_AROUND
        hits = registry.find(model.name, model.label, text, width, _LINES)
        return [spaced(model.backend.predictor, hit) for hit in hits]

    for name, (kind, answer) in (_QUESTIONS | {"lines": (bodies.OfPage, lines)}).items():
        app.post(f"/page/{{name}}/{name}", include_in_schema=False)(_route(registry, kind, answer))


def _sending(content: bytes, media_type: str) -> Callable[[], Response]:
    return lambda: Response(content, 200, _HEADERS, media_type)


def _route(
    registry: ModelRegistry, kind: type[bodies.OfPage], answer: Callable[..., Any]
) -> Callable[..., Response]:
    def route(name: str, body: kind) -> Response:  # type: ignore[valid-type]
        arguments = dict(vars(body))
        model: LoadedModel = registry.model(name, arguments.pop("label"))
        if arguments.pop("version") != model.backend.record.storage:
            return refusal(409, "The model has changed.")
        check_text("The text", arguments["text"])
        result = as_json({"result": answer(model, **arguments)})
        return Response(result, media_type="application/json")

    return route
