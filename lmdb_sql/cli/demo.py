"""A tour: from text to a model's answers."""

import shlex
import time
from importlib.resources import files as package_files
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lmdb_sql.cli import parameters
from lmdb_sql.cli.building import report_import, report_model
from lmdb_sql.cli.output import Output
from lmdb_sql.cli.sections import command
from lmdb_sql.cli.terminal import printable, progress_bar
from lmdb_sql.core.errors import NotFoundError
from lmdb_sql.core.results import Completion

if TYPE_CHECKING:
    from lmdb_sql import Model

CONTEXT = "we sat on the bank of the"
SENTENCE = f"{CONTEXT} river."
SOUND_ALIKES = ["recognize speech", "wreck a nice beach"]
TYPED = "We sat on the b"
# Unsmoothed counts draw only what the text has had after two words, so they read best.
MODELS = {"short": (3, "kneser-ney"), "long": (5, "kneser-ney"), "counts": (3, "mle")}
GOSSIPS = ["Our vicar", "Old Mrs. Pruitt", "A retired admiral", "My uncle", "A passing goat"]
QUERIES = [
    "from bigram_counts where context = 'the' order by count desc limit 5",
    "select lm_long.prob('river', 'the bank of the') as prob",
    "from lm_long.next_words('we sat on', k := 3)",
]


@command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@parameters.reading_options
def demo(files: tuple[str, ...], reading: dict[str, Any]) -> None:
    """Take a tour, on a made-up sample or on your files.

    It leaves its store in this folder as demo.duckdb, and never overwrites one.

    \b
    Example:
      lmdb-sql demo
      lmdb-sql demo moby_dick.txt
    """
    names = (Path(f"demo{n if n > 1 else ''}.duckdb") for n in count(1))
    path = next(name for name in names if not name.exists())
    sample = str(package_files("lmdb_sql.cli") / "sample.txt")

    _heading(
        f"1. Import {'your text' if files else 'a made-up sample text'}, and train three models"
    )
    with parameters.StoreArgument(path.absolute(), {}).write_or_create() as store:
        started = time.monotonic()
        with progress_bar() as progress:
            summary = store.import_files(files or sample, progress=progress, **reading)
        report_import(summary, started)
        for name, (order, smoothing) in MODELS.items():
            started = time.monotonic()
            with progress_bar() as progress:
                model = store.train(model=name, order=order, smoothing=smoothing, progress=progress)
            report_model("Trained", model, started)
        _tour(store.model("short"), store.model("long"))
        _heading("6. New sentences, drawn word by word. None is in the text")
        _draw(store.model("counts"), [""] * 5 if files else GOSSIPS)

    _heading(f"7. It is all in {path}. Try some SQL, or type into a live page (extra `serve`)")
    for query in QUERIES:
        print(f'lmdb-sql sql {shlex.quote(str(path))} "{query}"')
    print(f"lmdb-sql serve {shlex.quote(str(path))}")


def _tour(short: "Model", long: "Model") -> None:
    from lmdb_sql.cli.pictures import draw_chain_rule, draw_next_words

    _heading(f'2. What comes after "{CONTEXT}"?')
    for model in (short, long):
        used = " ".join(CONTEXT.split()[1 - model.order :])
        print(f'Order {model.order} sees only "{used}":\n')
        draw_next_words(model.next_words(CONTEXT, k=5))
        print()

    _heading("3. A sentence's probability is the product of its words' probabilities", gap=False)
    draw_chain_rule(long.explain(SENTENCE), long.order)

    _heading("4. Two things that sound alike. Which was said?")
    scores = long.score_many(SOUND_ALIKES, bos=False, eos=False)
    Output().tables([scores])
    (low, _), (high, winner) = sorted(
        zip(scores["log10_prob"].to_pylist(), SOUND_ALIKES, strict=True)
    )
    print(f'\n"{winner}" is {10 ** (high - low):,.0f} times as likely.')

    _heading(f'5. Someone is typing "{TYPED}"')
    Output().rows(Completion._fields, long.complete(TYPED, k=3))


def _draw(model: "Model", prompts: list[str]) -> None:
    for seed, prompt in enumerate(prompts):
        try:
            print(printable(model.generate(prompt, seed=seed, max_words=40, original=True)))
        except NotFoundError:
            print("The text is too short to make new sentences from.")
            return


def _heading(title: str, gap: bool = True) -> None:
    click.secho(f"{chr(10) if gap else ''}{title}\n", bold=True)
