"""The fields of a document's metadata, by which rows are labelled and known again."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import date, time
from typing import Any


def field_named(name: str, fields: Collection[str]) -> str | None:
    """In any case, as long as that leaves only one."""
    if name in fields:
        return name
    matching = [field for field in fields if field.casefold() == name.casefold()]
    return matching[0] if len(matching) == 1 else None


def pointer_to(field: str) -> str:
    """As in RFC 6901, for `->>`."""
    return "/" + field.replace("~", "~0").replace("/", "~1")


def field_text(value: object) -> str:
    """As `_lmdb.label` gives it."""
    if isinstance(value, date | time):
        return value.isoformat()
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return re.sub(r"^(-?[0-9]+)\.0$", r"\1", unicodedata.normalize("NFC", text).strip())


def field_in(cells: Mapping[str, Any], name: str) -> str | None:
    value = cells.get(field_named(name, cells) or name)
    return None if value is None or value != value else field_text(value) or None
