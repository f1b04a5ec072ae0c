"""Decodes HTML entities as `_lmdb.unescaped` does, which gets its tables from here.

`html.unescape` will not do: a corpus in lower case has lost the case of the names.
"""

import re
from functools import cache

# Text that was escaped twice has &amp;#39;.
ENTITY = "&(?:amp;)*(#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,31});"
# What HTML means by the numbers 128 to 159.
WINDOWS_1252 = bytes(range(128, 160)).decode("cp1252", "replace")
_ENTITY = re.compile(ENTITY, re.IGNORECASE | re.ASCII)


@cache
def entity_codes() -> dict[str, int]:
    """The code point of each name in lower case. The common ones, which are low, come first."""
    from html.entities import html5

    # A name that is in lower case already sorts last, and so wins.
    codes = {
        name[:-1].lower(): ord(text)
        for name, text in sorted(html5.items())
        if name.endswith(";") and len(text) == 1
    }
    return dict(sorted(codes.items(), key=lambda pair: pair[1]))


def unescaped(text: str) -> str:
    """An entity that stands for no printable character becomes a space."""
    return _ENTITY.sub(_decoded, text) if "&" in text else text


def _decoded(entity: re.Match[str]) -> str:
    name = entity[1].lower()
    if name.startswith("#"):
        code = int(name[2:], 16) if name.startswith("#x") else int(name[1:])
    else:
        code = entity_codes().get(name, 0)
    if 128 <= code < 160:
        return WINDOWS_1252[code - 128]
    return chr(code) if 32 <= code < 0xD800 or 0xE000 <= code < 0x110000 else " "
