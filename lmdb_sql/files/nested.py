"""Text inside a record: at a path such as `reviews.body`, or in the messages of a chat."""

from collections.abc import Sequence
from typing import Any

# Who speaks and what is said: in OpenAI's form, and in ShareGPT's.
_CHAT_FORMS = (("role", "content"), ("from", "value"))
_TEXT_PARTS = ("text", "input_text", "output_text")


def said_in(message: Any) -> str | None:
    """Returns the key under which a message has its text, or None if it is no message."""
    if not isinstance(message, dict) or "text" in message:
        return None
    return next((said for who, said in _CHAT_FORMS if message.get(who) and said in message), None)


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and any(map(said_in, value))


def take(value: Any, path: Sequence[str], found: list[Any]) -> Any:
    """Returns the value without what is at the path, which goes to `found`.

    A path leads through every item of a list. Where it ends at messages, it takes what they say.
    """
    if isinstance(value, list):
        rest = [take(item, path, found) for item in value]
        return rest if path else [item for item in rest if item is not None] or None
    if not isinstance(value, dict):
        if path:
            return value
        found.append(value)
        return None
    if path:
        keys = [path[0]] if path[0] in value else value
        key = next((key for key in keys if key.casefold() == path[0].casefold()), None)
    elif "type" in value and not said_in(value):  # A part of a message: text, a picture, a call.
        key = "text" if value["type"] in _TEXT_PARTS and "text" in value else None
    elif not (key := said_in(value)) and "role" not in value:
        found.append(value)  # This is no text, and the caller will refuse it.
    if key is None:
        return value
    inner = take(value[key], path[1:], found)
    others = {name: cell for name, cell in value.items() if name != key}
    return others if inner is None else others | {key: inner}


def paths_in(value: Any, prefix: str = "") -> list[str]:
    """Lists the paths at which a record has values, for an error message."""
    if isinstance(value, dict):
        inner = [paths_in(cell, f"{prefix}{name}.") for name, cell in value.items()]
    elif isinstance(value, list):
        inner = [paths_in(item, prefix) for item in value[:10]]
    else:
        inner = []
    return list(dict.fromkeys(path for paths in inner for path in paths)) or [prefix[:-1]]
