"""Chooses the costs of `correct`, on other text than benchmarks/correcting.py reports.

It changes one cost at a time for as long as that leaves fewer words wrong, and prints the result.
"""

import gzip
import json
import random
import re
from pathlib import Path
from typing import Any

import click
from misspelling import Line, misspelt, mistyped, rates

import lmdb_sql
from lmdb_sql.query.correction import changes_in, with_changes
from lmdb_sql.query.near_words import EditCosts
from lmdb_sql.query.spelling import Costs

_LINES = 800
# A smaller gain than this is a few words, and so may be chance.
_GAIN = 3e-4


def lines_of(file: Path) -> list[str]:
    return gzip.decompress(file.read_bytes()).decode().splitlines()


def trained(texts: list[str], tokenizer: str) -> lmdb_sql.LoadedModel:
    with lmdb_sql.connect() as store:
        store.import_texts(texts, tokenizer=tokenizer)
        return store.train(order=5).load()


def trials(data: Path) -> list[tuple[lmdb_sql.LoadedModel, list[Line], float]]:
    """Returns each model with a text, and the weight of its errors."""
    books = trained(lines_of(data / "corpora/books.train.txt.gz"), "whitespace")
    small = trained([(data / "prose/melville-moby_dick.txt").read_text("utf-8")], "words")
    reported = {json.loads(line)["right"] for line in lines_of(data / "spelling/books.jsonl.gz")}
    held_out = [one for one in lines_of(data / "corpora/books.test.txt.gz") if one not in reported]
    speeches = [json.loads(one)["text"] for one in lines_of(data / "prose/inaugural.jsonl.gz")]
    alice = (data / "prose/carroll-alice.txt").read_text("latin-1")
    prose = [re.split(r"(?<=[.!?]) ", " ".join(one.split())) for one in (" ".join(speeches), alice)]
    rng = random.Random(0)
    reviews = [
        json.loads(one)["text"] for one in lines_of(data / "labelled/polarity.train.jsonl.gz")
    ]
    spoken, told, modern, *near = (
        rng.sample(one, _LINES) for one in [*prose, reviews, *[held_out] * 3]
    )
    mixed = spoken[: _LINES // 2] + modern[: _LINES // 2]
    far = [" ".join(word for words in small.tokenize(one) for word in words) for one in mixed]
    return [
        (books, mistyped(near[0], 0.1, 0), 1),
        (books, mistyped(near[1], 0.1, 1, replaced=0.7), 1),
        (books, misspelt(near[2], 0.1, 2), 1),
        (books, misspelt(far, 0.1, 3), 1),
        (small, [Line(text, text) for text in spoken + told], 1),
    ]


def costs_of(numbers: dict[str, float]) -> Costs:
    edits = EditCosts(*(numbers[name] for name in EditCosts._fields))
    return Costs(edits, *(numbers[name] for name in Costs._fields[1:]))


def loss(cases: list[Any], numbers: dict[str, float]) -> float:
    total = 0.0
    for model, lines, weight in cases:
        texts = [line.text for line in lines]
        changes = model.backend.ask(changes_in, texts, 1, costs_of(numbers))
        total += weight * rates(lines, list(map(with_changes, texts, changes))).wrong
    return total


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """DATA is the folder with corpora/, prose/ and spelling/."""
    cases, numbers = trials(data), EditCosts()._asdict() | Costs()._asdict()
    del numbers["edits"]
    least = loss(cases, numbers)
    for step in (0.5, 0.25):
        # These texts have no accents to miss, and no misspelt names.
        for name in [one for one in numbers if one not in ("accent", "name", "first_name")]:
            for change in (step, -step):
                while (
                    found := loss(cases, numbers | {name: numbers[name] + change})
                ) < least - _GAIN:
                    least, numbers[name] = found, numbers[name] + change
        print(f"{least:.3%}", costs_of(numbers), flush=True)


if __name__ == "__main__":
    main()
