"""An email: the text of its body, without headers and attachments."""

import email
import email.policy
from collections.abc import Iterator

from lmdb_sql.errors import InputError
from lmdb_sql.inputs import html_text, plain_text
from lmdb_sql.inputs.passage import MAX_LINE_LENGTH, Passages, ReadOptions
from lmdb_sql.inputs.streams import NotTextError, open_bytes, shown, too_long


def read(name: str, options: ReadOptions) -> Iterator[Passages]:
    with open_bytes(name) as stream:
        raw = stream.read(MAX_LINE_LENGTH + 1)
    name = shown(name)
    if len(raw) > MAX_LINE_LENGTH:
        raise too_long(name)
    body = email.message_from_bytes(raw, policy=email.policy.default).get_body(("plain", "html"))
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
        yield from html_text.parse("\n".join(lines), name, options)
    else:
        yield from plain_text.parse([lines], name, options)
