"""An email: the text of its body, with its subject, sender and date as fields."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import Message
from email.utils import parsedate_to_datetime

from lmdb_sql.errors import InputError
from lmdb_sql.inputs import html_text, plain_text
from lmdb_sql.inputs.passage import MAX_LINE_LENGTH, Passages, ReadOptions
from lmdb_sql.inputs.streams import NotTextError, open_bytes, shown, too_long

_FIELDS = ("subject", "from", "date")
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
    body = message.get_body(("plain", "html"))
    if body is None or not isinstance(content := body.get_payload(decode=True), bytes):
        raise NotTextError(f"{name} is a mail without a body of text.")
    charset = body.get_content_charset(options.encoding)
    try:
        lines = content.decode(charset).splitlines()
    except (LookupError, UnicodeError):
        raise InputError(
            f"The body of {name} cannot be read as {charset}. Correct the charset in its "
            "Content-Type or, if it has none, give `encoding=`."
        ) from None
    if body.get_content_subtype() == "html":
        runs = html_text.parse("\n".join(lines), name, options)
    else:
        runs = plain_text.paragraphs([lines], name, options)
    fields = _fields(message)
    for run in runs:
        yield run._replace(metadata=[fields] * len(run.texts) if fields else None)


def _fields(message: Message) -> dict[str, str]:
    fields = {field: str(message[field]).strip() for field in _FIELDS if message[field]}
    with suppress(KeyError, ValueError, OverflowError):  # A malformed date stays as it is.
        fields["date"] = parsedate_to_datetime(fields["date"]).isoformat()
    return fields
