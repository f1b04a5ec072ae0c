"""The docstrings of the API, and the paths that the pages name."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import lmdb_sql
from lmdb_sql import jobs, kenlm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "schema/README.md", *sorted(ROOT.glob("docs/*.md"))]


def public_functions(module):
    for value in (getattr(module, name) for name in module.__all__):
        members = inspect.getmembers(value) if inspect.isclass(value) else [("", value)]
        for name, member in members:
            is_constructor = name == "__init__" and value in (jobs.Filter, kenlm.Model)
            function = member.fget if isinstance(member, property) else member
            if inspect.isfunction(function) and (is_constructor or not name.startswith("_")):
                yield function


def undocumented(functions):
    faults = []
    for function in functions:
        docstring = inspect.getdoc(function) or ""
        described = re.findall(r"^    \**(\w+): ", docstring, re.MULTILINE)
        parameters = [name for name in inspect.signature(function).parameters if name != "self"]
        if not docstring or described != parameters:
            faults.append(function.__qualname__)
    return faults


API = {
    function.__qualname__ + (" of kenlm" if module is kenlm else ""): function
    for module in (lmdb_sql, jobs, kenlm)
    for function in public_functions(module)
}


def test_every_public_function_describes_its_parameters_in_order():
    assert undocumented(API.values()) == []


def test_the_functions_for_spark_describe_their_parameters():
    pytest.importorskip("pyspark")
    from lmdb_sql import spark

    assert undocumented(public_functions(spark)) == []


@pytest.fixture(scope="module")
def whales(tmp_path_factory):
    """Returns the bytes of the store that docs/api.md introduces."""
    path = tmp_path_factory.mktemp("docs") / "store.duckdb"
    with lmdb_sql.connect(path) as store:
        store.import_texts(["The whale sank. The whale rose. The ship sank."])
        store.train(order=2)
    return path.read_bytes()


@pytest.mark.parametrize("name", [name for name in API if ">>>" in (API[name].__doc__ or "")])
def test_the_example_in_a_docstring_gives_what_it_shows(name, whales, path, monkeypatch):
    monkeypatch.chdir(path.parent)
    path.write_bytes(whales)
    with lmdb_sql.connect(path) as store:
        names = {"lmdb_sql": lmdb_sql, "store": store, "model": store.model()}
        example = doctest.DocTestParser().get_doctest(API[name].__doc__, names, name, None, 0)
        assert doctest.DocTestRunner(verbose=False).run(example).failed == 0


def test_every_source_file_and_folder_that_a_page_names_exists():
    folders = ["lmdb_sql", "schema", "tests", "benchmarks", "migrations", "docs", ".ci"]
    paths = [path for folder in folders for path in [ROOT / folder, *(ROOT / folder).rglob("*")]]
    known = [f"{path.as_posix()}{'/' * path.is_dir()}" for path in paths]
    source = re.compile(r"(?<![\w/.*+-])(?:\.\./)?([\w./]+\.(?:py|sql))(?![\w(])")
    folder = re.compile(rf"`((?:{'|'.join(folders)})/(?:\w+/)*)`")
    missing = [
        (page.name, name)
        for page in PAGES
        for pattern in (source, folder)
        for name in pattern.findall(page.read_text(encoding="utf-8"))
        if name != "store.sql" and not any(path.endswith(f"/{name}") for path in known)
    ]
    assert missing == []
