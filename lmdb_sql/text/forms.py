"""Cuts prose into its tokens as they were written, each with the white space before it.

Every other character is in one token, and folding keeps its length. So the tokens' lengths say
where to cut, which takes a fraction of the time that a second pass of the patterns would.
"""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# This is the class `space` of text/words.sql. The last entry stands for all later code points.
_IS_SPACE = np.array(
    [unicodedata.category(chr(code)) in ("Zs", "Zl", "Zp", "Cc") for code in range(0x3002)]
)
_IS_SPACE[0x200B] = True


def forms_of(passages: list[str], tokens: pa.DictionaryArray) -> pa.Array:
    """Gives the form of each token. The first form of a passage begins with a line break."""
    data = b"\n".join([b"", *map(str.encode, passages), b""])
    [solid] = _ends_of_solid(np.frombuffer(data, np.uint8)).nonzero()
    ends = np.asarray(pc.utf8_length(tokens.dictionary).take(tokens.indices)).cumsum()
    if ends[-1:].sum() != len(solid):  # The cuts would be wrong, so no forms are given.
        return pa.nulls(len(tokens), pa.large_string())
    cuts = np.append(0, solid[ends - 1] + 1)
    return pa.LargeStringArray.from_buffers(len(tokens), pa.py_buffer(cuts), pa.py_buffer(data))


def _ends_of_solid(data: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Marks the last byte of each character that is no space, in UTF-8 that ends in a space."""
    is_end: NDArray[np.bool_] = (data > 0x20) & (data != 0x7F)
    is_end[:-1] &= data[1:] & 0xC0 != 0x80
    # The spaces beyond ASCII have two or three bytes, and begin with one of these.
    [leads] = ((data >= 0xC2) & (data <= 0xE3)).nonzero()
    first, second, third = (data[leads + place].astype(np.int32) for place in range(3))
    is_long, codes = first >= 0xE0, (first & 0x1F) << 6 | second & 0x3F
    codes = np.where(is_long, codes << 6 | third & 0x3F, codes)
    is_end[(leads + 1 + is_long)[_IS_SPACE.take(codes, mode="clip")]] = False
    return is_end
