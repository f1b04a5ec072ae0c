"""A tour from text to a model's answers. Each step prints a command, and then runs that command."""

import re
import shlex
from importlib.resources import files as package_files
from itertools import count
from pathlib import Path
from typing import Any

import click

import lmdb_sql
from lmdb_sql.cli import parameters
from lmdb_sql.cli.command import Command
from lmdb_sql.cli.terminal import printable
from lmdb_sql.core.errors import Error, NotFoundError

CONTEXT = "we sat on the bank of the"
SENTENCE = f"{CONTEXT} river."
SOUND_ALIKES = ["recognize speech", "wreck a nice beach"]
TYPED = "We sat on the b"
# Unsmoothed counts draw only what the text has had after two words, so they read best.
MODELS = {"short": (3, "kneser-ney"), "long": (5, "kneser-ney"), "counts": (3, "mle")}
PROMPTS = ["Our vicar", "Old Mrs. Pruitt", "A retired admiral"]
QUERIES = [
    "from bigram_counts where context = 'the' order by count desc limit 5",
    "select lm_long.prob('river', 'the bank of the') as prob",
    "from lm_long.next_words('we sat on', k := 3)",
]


@click.command(cls=Command)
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
    names = (f"demo{n if n > 1 else ''}.duckdb" for n in count(1))
    store = next(name for name in names if not Path(name).exists())
    sample = str(package_files("lmdb_sql.cli") / "sample.txt")

    _heading(
        f"1. Import {'your text' if files else 'a made-up sample text'}, and train three models"
    )
    _run("import", store, *_flags(reading), *_as_arguments(files or (sample,)))
    _train(store)

    _heading(f'2. What comes after "{CONTEXT}"?')
    for model in ("short", "long"):
        order, _ = MODELS[model]
        print(f'\nOrder {order} sees only "{" ".join(CONTEXT.split()[1 - order :])}":')
        _run("next", store, CONTEXT, "--model", model, "-k", "5")

    _heading("3. A sentence's probability is the product of its words' probabilities")
    _run("explain", store, SENTENCE, "--model", "long")

    _heading("4. Two things that sound alike. Which was said?")
    _compare_sound_alikes(store)

    _heading(f'5. Someone is typing "{TYPED}"')
    _run("complete", store, TYPED, "--model", "long", "-k", "3")

    _heading("6. New sentences, drawn word by word. None is in the text")
    _generate(store, [["--count", "5"]] if files else [[prompt] for prompt in PROMPTS])

    _heading(f"7. It is all in {store}. Try some SQL, or type into a live page (extra `serve`)")
    print()
    for query in QUERIES:
        print(_command_line("sql", store, query))
    print(_command_line("serve", store))


def _train(store: str) -> None:
    try:
        for name, (order, smoothing) in MODELS.items():
            _run("train", store, "--model", name, "--order", str(order), "--smoothing", smoothing)
    except Error:
        Path(store).unlink(missing_ok=True)  # A tour that cannot start leaves nothing behind.
        raise


def _compare_sound_alikes(store: str) -> None:
    _run("score", store, *SOUND_ALIKES, "--model", "long", "--no-bos", "--no-eos")
    with lmdb_sql.connect(store, read_only=True) as opened:
        model = opened.model("long")
        scores = [(model.score(text, bos=False, eos=False), text) for text in SOUND_ALIKES]
    (low, _), (high, winner) = sorted(scores)
    print(f'\n"{winner}" is {10 ** (high - low):,.0f} times as likely.')


def _generate(store: str, requests: list[list[str]]) -> None:
    options = ["--model", "counts", "--original", "--max-words", "40"]
    try:
        for seed, request in enumerate(requests):
            _run("generate", store, *request, *options, "--seed", str(seed))
    except NotFoundError:
        print("The text is too short to make new sentences from.")


def _run(name: str, *arguments: str) -> None:
    click.secho(f"\n$ {_command_line(name, *arguments)}", fg="cyan")
    root = click.get_current_context().find_root()
    assert isinstance(root.command, click.Group)
    step = root.command.commands[name]
    with step.make_context(name, list(arguments), parent=root) as context:
        step.invoke(context)


def _flags(reading: dict[str, Any]) -> list[str]:
    """Returns the options for reading that the user gave, as flags for `import`."""
    source_of = click.get_current_context().get_parameter_source
    given = [name for name in reading if source_of(name) is click.core.ParameterSource.COMMANDLINE]
    return [f"--{name.replace('_', '-')}={reading[name]}" for name in given]


def _as_arguments(files: tuple[str, ...]) -> tuple[str, ...]:
    return ("--", *files) if any(file.startswith("-") for file in files) else files


def _command_line(*arguments: str) -> str:
    return printable(" ".join(["lmdb-sql", *map(_quoted, arguments)]))


def _quoted(argument: str) -> str:
    """Prefers double quotes, which Windows understands too, and which leave SQL readable."""
    quoted = shlex.quote(argument)
    return quoted if quoted == argument or re.search(r'["$`!\\]', argument) else f'"{argument}"'


def _heading(title: str) -> None:
    click.secho(f"\n{title}", bold=True)
