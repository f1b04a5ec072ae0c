"""The loops that run the automata of `dfa.py`. Each works as plain Python and compiled by numba.

They read the code points of texts that each end in a NUL. `classes` has the class of every code
point. `transitions` has a row for each state and a column for each class. An entry is twice the
offset of the next state's row, plus 1 if a match ends before the character. Offset 0 means that no
longer match is possible, and that row holds the first state after a character of each class.
"""

from typing import Any

# A memoryview in plain Python, and a numpy array when compiled.
IntArray = Any

_NEWLINE = ord("\n")


def match_end(classes: IntArray, transitions: IntArray, codes: IntArray, start: int) -> int:
    """Where the match that begins at `start` ends, or 0 if there is none."""
    entry = transitions[classes[codes[start - 1]] if start else 0]
    end, at = 0, start
    while entry > 1:
        entry = transitions[(entry >> 1) + classes[codes[at]]]
        if entry & 1:
            end = at
        at += 1
    return end


def join_matches(
    classes: IntArray,
    transitions: IntArray,
    shifts: IntArray,
    separator: int,
    codes: IntArray,
    out: IntArray,
) -> int:
    """Copies all matches, each code point plus its shift, and returns the length of the copy.

    Between two matches it puts the separator, or a line break if the text has one there.
    """
    at = size = pending = 0
    while at < len(codes):
        end = match_end(classes, transitions, codes, at)
        if not end:
            if not codes[at]:
                out[size] = pending = 0
                size += 1
            elif pending and codes[at] == _NEWLINE:
                pending = _NEWLINE
            at += 1
            continue
        if pending:
            out[size] = pending
            size += 1
        for place in range(at, end):
            out[size] = codes[place] + shifts[codes[place]]
            size += 1
        at, pending = end, separator
    return size


def break_matches(
    classes: IntArray,
    transitions: IntArray,
    tail_classes: IntArray,
    tail_transitions: IntArray,
    codes: IntArray,
    out: IntArray,
) -> int:
    """Copies the texts with a line break in each match, and returns the length of the copy.

    The break goes before the last part of the match, which the second automaton finds.
    """
    size = end = cut = 0
    for at in range(len(codes)):
        if at >= end:
            end = match_end(classes, transitions, codes, at)
            cut = end - 1
            while cut > at:
                if match_end(tail_classes, tail_transitions, codes, cut) == end:
                    break
                cut -= 1
        if at == cut:
            out[size] = _NEWLINE
            size += 1
        out[size] = codes[at]
        size += 1
    return size
