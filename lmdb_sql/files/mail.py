"""An email: the text of its body, with its subject, sender and date as fields."""

import codecs
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import Message, MIMEPart
from email.utils import collapse_rfc2231_value, parsedate_to_datetime

from lmdb_sql.core.errors import InputError
from lmdb_sql.files import html_text, plain_text
from lmdb_sql.files.streams import NotTextError, open_bytes, shown
from lmdb_sql.text.passages import MAX_LINE_LENGTH, Passages, ReadOptions, too_long

_FIELDS = ("subject", "from", "date")
_SIGNATURE = "-- "
# These are only decoded. Python's parser of addresses fails on some malformed ones.
_HEADERS = HeaderRegistry()
for _field in _FIELDS:
    _HEADERS.map_to_type(_field, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = email.policy.default.clone(header_factory=_HEADERS)


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    with open_bytes(name) as stream:
        raw = stream.read(MAX_LINE_LENGTH + 1)
    name = shown(name)
    if len(raw) > MAX_LINE_LENGTH:
        raise too_long(name)
    message = email.message_from_bytes(raw.removeprefix(codecs.BOM_UTF8), policy=_POLICY)
    runs = _body(message, name, options)
    if not runs and message.get_body(("plain", "html")) is None:
        raise NotTextError(f"{name} is a mail without a body of text.")
    fields = _fields(message)
    for run in runs:
        yield run._replace(metadata=[fields] * len(run.texts) if fields else None)


def _body(part: MIMEPart, name: str, options: ReadOptions) -> list[Passages]:
    """Gives the text that a mail program would show for this part (RFC 2046, section 5.1)."""
    kind = part.get_content_type()
    if part.is_attachment():
        return []
    if kind == "text/html":
        return list(html_text.parse("\n".join(_lines(part, name, options)), name, options))
    if kind == "text/plain":
        return list(plain_text.paragraphs([_lines(part, name, options)], name, options))
    inner = list(part.iter_parts()) if part.get_content_maintype() == "multipart" else []
    if kind == "multipart/alternative":
        inner.sort(key=lambda one: one.get_content_type() != "text/plain")
        return next(filter(_has_text, (_body(one, name, options) for one in inner)), [])
    if kind == "multipart/related":  # The other parts are resources of the root.
        root = part.get_param("start")
        inner = [one for one in inner if root and one["content-id"] == root] or inner[:1]
    return [run for one in inner for run in _body(one, name, options)]


def _has_text(runs: list[Passages]) -> bool:
    return any(text and text.strip() for run in runs for text in run.texts)


def _lines(part: MIMEPart, name: str, options: ReadOptions) -> list[str]:
    content, charset = part.get_payload(decode=True), part.get_content_charset(options.encoding)
    try:
        lines = content.decode(charset).splitlines() if isinstance(content, bytes) else []
    except (LookupError, UnicodeError):
        raise InputError(
            f"The body of {name} cannot be read as {charset}. Correct the charset in its "
            "Content-Type or, if it has none, give `encoding=`."
        ) from None
    form, delsp = (
        collapse_rfc2231_value(part.get_param(key, "")).lower() for key in ("format", "delsp")
    )
    return _unflowed(lines, delsp == "yes") if form == "flowed" else lines


def _unflowed(lines: list[str], deletes_space: bool) -> list[str]:
    """A line that ends in a space goes on in the next, if that is quoted as deeply (RFC 3676)."""
    joined: list[list[str]] = []
    open_depth = None
    for line in lines:
        depth = len(line) - len(line.lstrip(">"))
        text = line[depth:].removeprefix(" ")
        if depth != open_depth or text in ("", _SIGNATURE):
            joined.append([">" * depth + " " if depth else ""])
        is_flowed = text.endswith(" ") and text != _SIGNATURE
        joined[-1].append(text[:-1] if is_flowed and deletes_space else text)
        open_depth = depth if is_flowed else None
    return list(map("".join, joined))


def _fields(message: Message) -> dict[str, str]:
    fields = {field: str(message[field]).strip() for field in _FIELDS if message[field]}
    with suppress(KeyError, ValueError, OverflowError):  # A malformed date stays as it is.
        fields["date"] = parsedate_to_datetime(fields["date"]).isoformat()
    return fields
