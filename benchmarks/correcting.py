"""Measures `correct` beside JamSpell and symspellpy, and prints the tables of docs/decoding.md."""

import gc
import json
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import click
from measuring import seconds_of
from misspelling import Line, is_word, mistyped, rates
from spelling_costs import lines_of, trained

import lmdb_sql

Corrector = Callable[[list[str]], list[str]]
# A line of `mixed` is taken to be in a language if it has two of these words.
_LANGUAGES = {
    "French": {"les", "est", "nous", "une", "dans", "pour", "du", "qui", "et"},
    "German": {"und", "nicht", "wir", "ist", "die", "das", "für", "auf", "zu"},
}


def ours(model: lmdb_sql.LoadedModel, file: Path, caution: float = 1) -> Callable[[], Corrector]:
    model.compile(file)

    def opened() -> Corrector:
        """A model that is opened anew remembers no word's candidates."""
        mapped = lmdb_sql.load(file)
        mapped.correct("ab")
        return lambda texts: mapped.correct_many(texts, caution=caution)["corrected"].to_pylist()

    return opened


def jamspell(train: list[str], folder: Path) -> Callable[[], Corrector]:
    import jamspell

    files = [folder / name for name in ("train.txt", "alphabet.txt", "model.bin")]
    files[0].write_text("\n".join(train), "utf-8")
    files[1].write_text("abcdefghijklmnopqrstuvwxyz'")
    corrector = jamspell.TSpellCorrector()
    corrector.TrainLangModel(*map(str, files))
    corrector.LoadLangModel(str(files[2]))
    return lambda: lambda texts: list(map(corrector.FixFragment, texts))


def symspell(train: list[str]) -> Callable[[], Corrector]:
    from symspellpy import SymSpell, Verbosity

    speller = SymSpell()
    for word, count in Counter(filter(is_word, " ".join(train).split())).items():
        speller.create_dictionary_entry(word, count)

    def mended(word: str) -> str:
        return speller.lookup(word, Verbosity.TOP, 2, True)[0].term if word.isalpha() else word

    return lambda: lambda texts: [" ".join(map(mended, text.split())) for text in texts]


def shown(lines: list[Line], corrector: Corrector) -> str:
    return "{:.2%}, {:.2%}".format(*rates(lines, corrector([line.text for line in lines])))


def beside_peers(data: Path, folder: Path) -> None:
    train = lines_of(data / "corpora/books.train.txt.gz")
    model = trained(train, "whitespace")
    correctors = {f"`--caution {c}`": ours(model, folder / "books.lm", c) for c in (0, 1, 2)}
    correctors |= {"JamSpell": jamspell(train, folder)} if find_spec("jamspell") else {}
    correctors |= {"symspellpy": symspell(train)} if find_spec("symspellpy") else {}
    sets = [
        [Line(**json.loads(line)) for line in lines_of(data / f"spelling/{name}.jsonl.gz")]
        for name in ("books", "holbrook")
    ]
    texts = [line.text for line in sets[0]]
    words, times = (
        sum(map(is_word, " ".join(texts).split())),
        {one: list[float]() for one in correctors},
    )
    for _ in range(5):
        for name, opened in correctors.items():
            corrector = opened()
            gc.collect()  # What opening left behind is not charged to the correcting.
            times[name].append(seconds_of(partial(corrector, texts)))
    print("| | `books` | `holbrook` | Words a second |\n|---|---|---|---|")
    print("| Before |", *(f"{shown(lines, list)} |" for lines in sets), "|")
    for name, opened in correctors.items():
        cells = [shown(lines, opened()) for lines in sets]
        print(f"| {name} | {' | '.join(cells)} | {words / median(times[name]):,.0f} |", flush=True)


def clean_text(data: Path) -> None:
    moby_dick, persuasion = (
        (data / f"prose/{name}.txt").read_text("utf-8")
        for name in ("melville-moby_dick", "austen-persuasion")
    )
    paragraphs = [" ".join(one.split()) for one in re.split(r"\n\s*\n", persuasion)]
    changes = trained([moby_dick], "words").correct_many(paragraphs)["changes"].to_pylist()
    changed = sum(len(change["old"].split()) for row in changes for change in row)
    print(f"\nPersuasion: {changed / sum(map(is_word, persuasion.split())):.2%} changed")


def without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def other_languages(data: Path, folder: Path) -> None:
    parts = [lines_of(data / f"corpora/mixed.{part}.txt.gz") for part in ("train", "test")]
    print("\n| | Text | Before | After |\n|---|---|---|---|")
    for language, common in _LANGUAGES.items():
        train, test = ([one for one in part if len(common & {*one.split()}) > 1] for part in parts)
        corrector = ours(trained(train, "whitespace"), folder / "other.lm")()
        for name, lines in {
            "Clean": [Line(text, text) for text in test],
            "Mistyped": mistyped(test, 0.1, 0),
            "Without accents": [Line(without_accents(text), text) for text in test],
        }.items():
            print(f"| {language} | {name} | {shown(lines, list)} | {shown(lines, corrector)} |")
        print(f"{sum(len(line.split()) for line in train):,} tokens of training text")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """DATA is the folder with corpora/, prose/ and spelling/."""
    with tempfile.TemporaryDirectory() as name:
        beside_peers(data, Path(name))
        clean_text(data)
        other_languages(data, Path(name))


if __name__ == "__main__":
    main()
