"""Cuts prose into its tokens as they were written, each with the white space before it.

Every other character is in one token, and folding keeps its length. So the tokens' lengths say
where to cut, which takes a fraction of the time that a second pass of the patterns would.
"""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# `space` of tokenizers/words.sql. The last entry stands for all that come after.
_IS_SPACE = np.array(
    [unicodedata.category(chr(code)) in ("Zs", "Zl", "Zp", "Cc") for code in range(0x3002)]
)
_IS_SPACE[0x200B] = True


def forms_of(passages: list[str], tokens: pa.Array) -> pa.Array:
    """One for each token. A passage begins with a line break."""
    text = "\n".join(["", *passages])
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    [solid] = (~_IS_SPACE.take(codes, mode="clip")).nonzero()
    ends = np.append(0, np.cumsum(pc.utf8_length(tokens), dtype=np.int64))
    if ends[-1] != len(solid):  # Then no form is better than those of the neighbours.
        return pa.nulls(len(tokens), pa.large_string())
    cuts, data = np.append(0, solid[ends[1:] - 1] + 1), text.encode()
    if len(data) > len(codes):
        [starts] = (np.frombuffer(data + b" ", np.uint8) >> 6 != 0b10).nonzero()
        cuts = starts[cuts]
    return pa.LargeStringArray.from_buffers(len(tokens), pa.py_buffer(cuts), pa.py_buffer(data))
