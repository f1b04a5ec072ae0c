"""Python and the command line each have their own words, and all that is public is documented."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import lmdb_sql
from lmdb_sql import jobs
from lmdb_sql.cli import cli as commands
from lmdb_sql.cli.flag_names import with_flag_names
from lmdb_sql.core.errors import PARAMETER

PACKAGE = Path(lmdb_sql.__file__).parent
DOCS = "".join(page.read_text("utf-8") for page in (PACKAGE.parent / "docs").glob("*.md"))
NODES = [
    node
    for file in PACKAGE.rglob("*.py")
    if "cli" not in file.relative_to(PACKAGE).parts
    for node in ast.walk(ast.parse(file.read_text("utf-8")))
]
DOCSTRINGS = {node.value for node in NODES if isinstance(node, ast.Expr)}
STRINGS = [str(n.value) for n in NODES if isinstance(n, ast.Constant) and n not in DOCSTRINGS]


def test_only_the_command_line_names_its_flags():
    named = [text for text in STRINGS if re.search(r"(?<![\w-])--[a-z]|`lmdb-sql ", text)]
    assert [text for text in named if "compile-lm" not in text] == []


def test_the_command_line_can_spell_every_mention():
    mentions = {found for text in STRINGS for found in re.findall(r"`\w+(?:=|\.\w+\()[^`]*`", text)}
    assert len(mentions) > 40
    for mention in mentions:
        said = with_flag_names(mention, click.Context(commands))
        assert said.startswith("-") or said.split()[-1].strip("`") in [
            *commands.commands,
            "--file",
            "--from",
        ]


def test_one_error_in_both_languages(path, write, cli):
    file = write("a.txt", "café".encode("latin-1"))
    with lmdb_sql.connect() as store, pytest.raises(lmdb_sql.InputError) as raised:
        store.import_files(file)
    assert "with `encoding=`, such as" in str(raised.value)
    assert raised.value.parameters == ["encoding"]
    assert "with --encoding, such as" in cli.error("import", path, file)


@pytest.mark.slow
def test_a_flag_is_named_as_its_own_command_has_it(path, cli):
    cli("import", path, "-", stdin="a b")
    assert "--k belongs to --smoothing add-k" in cli.error("train", path, "--k", 1)
    cli("train", path)
    assert "Error: -k must be 1 or more" in cli.error("next", path, "-k", 0)
    assert "`such=this`" in cli.error("prob", path, "`such=this`")
    assert not PARAMETER.search(cli.error("sql", path, "create table t (a int)"))


def public_callables():
    for kind in (lmdb_sql.Store, lmdb_sql.Model, lmdb_sql.LoadedModel):
        yield from (pair for pair in inspect.getmembers(kind) if not pair[0].startswith("_"))
    yield from ((name, getattr(jobs, name)) for name in jobs.__all__)


def test_every_public_name_is_documented_and_typed(store):
    store.import_texts(["a"])
    members = dict(public_callables())
    names = {*members, *lmdb_sql.__all__, *vars(store), *vars(store.train())}
    assert [
        name for name in names if name[0] != "_" and not re.search(rf"[`.]{name}\b", DOCS)
    ] == []
    for name, member in members.items():
        if inspect.isfunction(member):
            assert not re.search(
                r"\*\*\w+: (?!(typing\.)?Unpack|\*)", str(inspect.signature(member))
            ), name


@pytest.mark.slow
def test_a_question_waits_for_no_heavy_library(path):
    with lmdb_sql.connect(path) as store:
        store.import_texts(["a b"], tokenizer="whitespace")
        store.train()
    program = (
        "import sys, lmdb_sql as l; l.connect(sys.argv[1]).model().prob('a'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program, path], text=True).split()
    assert not {"pyarrow", "jinja2", "sqlalchemy", "alembic"} & set(modules)


def test_a_misspelt_keyword_is_never_ignored(store):
    with pytest.raises(TypeError, match="'order'"):
        jobs.study(store, order=2)
