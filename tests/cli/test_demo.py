"""The demo, and the tutorial that goes on from its store."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"
# A command, and the lines that follow it up to the next command or the next remark of the demo.
STEP = re.compile(r'^\$ lmdb-sql (.*)\n((?s:.*?))(?=\n(?:\$ |\d\. |Order |"))', re.MULTILINE)
EXAMPLE = re.compile(r"^```sh\n([^`]*)```\n\n```text\n([^`]*)```", re.MULTILINE)


@pytest.fixture(scope="module")
def toured(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "demo.duckdb").write_text("mine")
    with chdir(folder):
        return folder, cli("demo").stdout


def replay(cli, tour, folder):
    """Runs the printed commands in an empty folder, and returns their names."""
    steps = [(shlex.split(line), shown) for line, shown in STEP.findall(tour)]
    folder.mkdir()
    with chdir(folder):
        for arguments, shown in steps:
            assert cli(*arguments).stdout == shown
    return [arguments[0] for arguments, _ in steps]


def test_the_demo_makes_its_points_and_overwrites_nothing(cli, toured):
    folder, tour = toured
    firsts = [part.split("─\n")[1].split()[0] for part in tour.split("sees only")[1:]]
    assert firsts == ["town", "river"]
    assert ("made-up" in tour, '"recognize speech" is' in tour) == (True, True)
    with chdir(folder):
        for line in tour.splitlines()[-4:-1]:
            assert cli.rows(*shlex.split(line)[1:])
    assert (folder / "demo.duckdb").read_text() == "mine"


@pytest.mark.slow
def test_the_commands_that_the_demo_prints_give_its_numbers(cli, toured, tmp_path):
    names = replay(cli, toured[1], tmp_path / "again")
    questions = ["next", "next", "explain", "score", "complete"]
    assert names == ["import", *["train"] * 3, *questions, *["generate"] * 3]


@pytest.mark.slow
def test_the_demo_prints_how_it_read_a_file(cli, write, tmp_path):
    file = write("my $5 notes.csv", "title,body\nFirst,We sat on the café.\n".encode("latin-1"))
    with chdir(tmp_path):
        tour = cli("demo", file, "--text-column", "body", "--encoding", "latin-1").stdout
    [_, store, *rest] = shlex.split(STEP.findall(tour)[0][0])
    assert (store, rest) == ("demo.duckdb", ["--encoding=latin-1", "--text-column=body", str(file)])
    assert "café" in tour


@pytest.mark.slow
def test_a_demo_without_text_leaves_no_store(cli, write, tmp_path):
    with chdir(tmp_path):
        cli("demo", write("empty.txt", "\n"), status=1)
    assert not list(tmp_path.glob("*.duckdb"))


@pytest.mark.slow
def test_the_tutorial_shows_what_its_commands_print(cli, toured, tmp_path):
    page = TUTORIAL.read_text(encoding="utf-8")
    examples = EXAMPLE.findall(page)
    assert len(examples) == page.count("```text") > 0
    shutil.copy(toured[0] / "demo2.duckdb", tmp_path / "demo.duckdb")
    with chdir(tmp_path):
        for script, shown in examples:
            commands = re.split(r"^lmdb-sql ", script, flags=re.MULTILINE)[1:]
            printed = "".join(cli(*shlex.split(command)).stdout for command in commands)
            assert [line.rstrip() for line in printed.splitlines()] == shown.splitlines()
