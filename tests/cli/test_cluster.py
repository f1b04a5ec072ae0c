"""What `train --engine spark` does before Spark starts. tests/spark/ has the rest."""

import subprocess
import sys

import click

from lmdb_sql.cli import building
from lmdb_sql.cli import cli as commands


def test_input_takes_several_paths():
    arguments = ["s", "--input", "a", "b c", "--prune", "0", "1", "--input=d", "--order", "2"]
    context = click.Context(building.train, **commands.context_settings)
    building.train.parse_args(context, arguments)
    assert (context.params["input"], context.params["prune"]) == (("a", "b c", "d"), " 0 1")


def test_options_of_the_other_engine_are_refused(cli, path):
    assert "--engine spark" in cli.error("train", path, "--input", "a.txt")
    assert "needs --master" in cli.error("train", path, "--engine", "spark", "--input", "a.txt")
    assert not path.exists()


def test_without_pyspark_the_message_says_what_to_install(path):
    program = "import sys; sys.modules['pyspark'] = None; from lmdb_sql.cli import main; main()"
    options = ["--engine", "spark", "--master", "local", "--input", "a", "--work-dir", "w"]
    command = [sys.executable, "-c", program, "train", path, *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, "extra `spark`" in result.stderr) == (1, True)
