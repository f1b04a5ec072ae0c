"""Writes `tables/`, by which Python splits text as DuckDB does without importing it.

Run `python -m lmdb_sql.text.write_tables` after a change to DuckDB's Unicode or to a pattern.
"""

import json
from base64 import b64encode
from collections.abc import Callable
from typing import Any
from zlib import compress

import duckdb

from lmdb_sql.core.templates import definitions_in, render
from lmdb_sql.text.dfa import Runs, dfa_of
from lmdb_sql.text.patterns import TABLES, UNICODE_END

# A pattern that Python runs through `patterns.compiled` may use these in \p{…}.
_PROPERTIES = "C Cc L M N Nd P S Z Zs Han Hiragana Katakana Khmer Lao Myanmar Thai Tibetan"
# This lists all characters in order. Each surrogate is replaced by U+D7FF, which precedes them.
_SIGNS = "select chr(if(code >> 11 = 27, 55295, code::int)) as sign from range(?) as t(code)"
_LOWER = (
    "select string_agg(sign, ''), lower(string_agg(sign, '')) from signs where lower(sign) <> sign"
)
_DEFINITIONS = ["invisible", "wide_point", "full_width", "half_width", "ligatures", "last_sigma"]


def tables(encoded: Callable[[bytes], object]) -> dict[str, Any]:
    """The content of each file. `encoded` gives the form in which an array is stored."""
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute(f"create table signs as {_SIGNS}", [UNICODE_END])
        known: dict[str, Runs] = {}

        def runs_of(classes: list[str]) -> dict[str, Runs]:
            if new := [name for name in classes if name not in known]:
                select = render("text/class_runs.sql")
                known.update(connection.execute(select, {"classes": new}).fetchall())
            return {name: known[name] for name in classes}

        names = _PROPERTIES.split()
        runs = runs_of([rf"\p{{{name}}}" for name in names]).values()
        [lower] = connection.execute(_LOWER).fetchall()
        found = {"unicode": {"properties": dict(zip(names, runs, strict=True)), "lower": [*lower]}}
        for macros in ("words", "words_1"):
            defined = definitions_in(f"text/{macros}.sql", tokenizer="", keep_case=True)
            found[macros] = {
                "definitions": {name: defined[name] for name in _DEFINITIONS if name in defined},
                "automata": {
                    name: list(map(encoded, dfa_of(pattern, runs_of)))
                    for name, pattern in _patterns(macros, defined).items()
                },
            }
        return found


def _patterns(macros: str, defined: dict[str, str]) -> dict[str, str]:
    """The patterns as the macros `sentences` and `marked_sentences` put them together."""
    if macros == "words_1":
        word = f"{defined['word']}|{defined['sign']}"
        return {"sentence": defined["sentence"], "word": word, "marked": f"</?s>|<unk>|{word}"}
    hidden_end = defined["hidden_end"]
    return {
        "hidden_end": hidden_end,
        "after_hidden_end": hidden_end[hidden_end.rindex(")((") + 1 :],
        "sentence": defined["sentence"],
        "word": defined["word"],
        "marked": f"</?s>|{defined['word']}",
    }


if __name__ == "__main__":
    for file, content in tables(lambda data: b64encode(compress(data, 9)).decode()).items():
        (TABLES / f"{file}.json").write_text(json.dumps(content, separators=(",", ":")) + "\n")
