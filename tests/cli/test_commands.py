import csv
import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import lmdb_sql
from lmdb_sql.cli import cli as commands

pytestmark = pytest.mark.every_case

NASTY = ["=1+1", "@SUM(A1)", "-2+3", "-1.5", "+", "[bold]x[/]", "\x1b[2Jy", "it's;--", '"']


@pytest.fixture(scope="module")
def store(cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "store.duckdb"
    text = "we sat down\nwe sat up\nwe ran\n" + "\n".join(f"x {word}" for word in NASTY)
    summary = cli("import", path, "-", "--tokenizer", "whitespace", stdin=text)
    assert (summary.stdout, "12 sentences, 26 words" in summary.stderr) == ("", True)
    cli("train", path, "--model", "kn")
    cli("train", path, "--model", "mle", "--smoothing", "mle")
    return path


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        (["prob", "sat"], "word prob log10_prob matched_order is_oov"),
        (["next"], "word prob log10_prob matched_order"),
        (["score", "we"], "text log10_prob tokens oov perplexity"),
        (
            ["explain", "we"],
            "position word context prob log10_prob surprisal_bits matched_order is_oov"
            " ngram_count context_count",
        ),
        (["perplexity", "-"], "sentences tokens oov log10_prob perplexity perplexity_without_oov"),
        (["generate"], "text"),
    ],
)
def test_every_format_has_the_same_columns(cli, store, arguments, columns):
    def output(form):
        command, *rest = arguments
        return cli(command, store, *rest, "--model", "kn", "--format", form, stdin="we ran").stdout

    assert output("csv").splitlines()[0].split(",") == columns.split()
    assert output("tsv").splitlines()[0].split("\t") == columns.split()
    assert list(json.loads(output("json"))[0]) == columns.split()
    assert list(json.loads(output("jsonl").splitlines()[0])) == columns.split()


def test_next_draws_bars_and_the_rest(cli, store):
    lines = cli("next", store, "we", "-k", 1, "--model", "mle").stdout.splitlines()
    assert [line.split()[0] for line in lines[2:]] == ["sat", "(all"]
    assert [line.count("█") for line in lines[2:]] == [24, 12]
    assert "0.3333" in lines[-1]


def test_explain_draws_the_chain_rule(cli, store):
    drawn = cli("explain", store, "we sat zebra", "--model", "kn").stdout
    for part in ["P(we | <s>)", "P(sat | <s> we)", "P(zebra = <unk>)", "↓ 1", "P(text)"]:
        assert part in drawn


def test_no_estimate_is_a_notice_and_infinity_is_null(cli, store):
    result = cli("next", store, "zebra", "--model", "mle", "--format", "json")
    assert (json.loads(result.stdout), "does not back off" in result.stderr) == ([], True)
    assert cli.rows("score", store, "zebra", "--model", "mle")[0]["log10_prob"] is None


def test_score_has_a_row_for_each_line(cli, store):
    found = cli.rows("score", store, "--file", "-", "--model", "kn", stdin="we ran\n\nup\n")
    assert [(row["text"], row["tokens"]) for row in found] == [("we ran", 3), ("", 1), ("up", 2)]


def test_text_stays_text(cli, store):
    def words(*options):
        output = cli("next", store, "x", "-k", 99, "--model", "mle", *options).stdout
        return {row[0] for row in csv.reader(io.StringIO(output))} - {"word"}

    assert words("--format", "csv", "--raw") == set(NASTY)
    assert words("--format", "csv") == {"'" + word for word in NASTY[:3]} | set(NASTY[3:])
    for command in [["next", "x", "--model", "mle"], ["sql", "from vocabulary"]]:
        drawn = cli(command[0], store, *command[1:]).stdout
        assert ("[bold]x[/]" in drawn, r"\x1b[2Jy" in drawn, "\x1b" in drawn) == (True, True, False)
    assert cli.rows("count", store, "it's;--") == [{"phrase": "it's;--", "count": 1}]


def test_any_sql_value_has_a_json_form(cli, store):
    query = "select 1.5 a, sum(2) b, date '2020-01-02' c, [0/0e0] d, {'x': 'y'} e, 1 a"
    assert cli.rows("sql", store, query) == [
        {"a": 1.5, "b": 2, "c": "2020-01-02", "d": [None], "e": {"x": "y"}, "a_6": 1}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["next"], "--model. The store has: kn, mle"),
        (["next", "--model", "other"], "no model other"),
        (["next", "--model", "kn", "-k", "0"], "k must be"),
        (["next", "\udce9", "--model", "kn"], "UTF-8"),
        (["sql", "selec"], "syntax error"),
        (["perplexity", "missing.txt", "--model", "kn"], "no file 'missing.txt'"),
        (["score", "--file", "missing.txt", "--model", "kn"], "no file 'missing.txt'"),
    ],
)
def test_failure_is_one_message(cli, store, arguments, message):
    assert message in cli.error(arguments[0], store, *arguments[1:])


@pytest.mark.parametrize("command", ["train", "info", "next", "compact", "upgrade"])
def test_only_import_creates_a_store(cli, path, command):
    assert "no store" in cli.error(command, path)
    assert not path.exists()


@pytest.mark.slow
def test_a_stale_model_is_announced(cli, path):
    cli("import", path, "-", stdin="one")
    cli("train", path)
    assert "stale" not in cli("next", path).stderr
    cli("import", path, "-", stdin="two")
    assert "stale" in cli("next", path).stderr


@pytest.mark.parametrize("command", commands.commands)
def test_help_has_an_example(cli, command):
    assert f"  lmdb-sql {command} " in cli(command, "--help").stdout.partition("Example:")[2]


def test_help_loads_no_heavy_library():
    program = "import sys, lmdb_sql.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"duckdb", "sqlalchemy", "pyarrow", "rich", "jinja2"}.isdisjoint(loaded)


def test_the_reference_in_the_docs_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs/write_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["current_page"](), "run `make docs`"


@pytest.mark.parametrize(
    "arguments",
    [
        "count s a --where true --where false",
        "train s --order=2 --prune 0 1 --order 3",
        "next s -k 1 -k2",
        "estimate -o 2 --order 3",
    ],
)
def test_an_option_that_takes_one_value_is_refused_twice(cli, arguments):
    assert "given twice" in cli(*arguments.split(), status=2).stderr


def test_the_command_and_the_package_give_one_version(cli):
    assert cli("--version").stdout.split()[-1] == lmdb_sql.__version__
