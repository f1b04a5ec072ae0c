import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import lmdb_sql

HOSTILE = '<script>alert("$x^$")</script>'


@pytest.fixture(scope="module")
def path(cli, tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures") / "store.duckdb"
    table = "text,year\n" + "".join(f"a {HOSTILE} b{n % 9} c{n},{n % 4}\n" for n in range(40))
    cli("import", path, "-", "--input-format", "csv", "--tokenizer", "whitespace", stdin=table)
    cli("train", path)
    return path


def parsed(html):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(html)
    return tags, texts


def test_pages_show_text_as_text(cli, path):
    page = path.with_suffix(".html")
    cli("explain", path, f"a {HOSTILE} b8", "--html", page)
    with lmdb_sql.connect(path, read_only=True) as store:
        shown = [store.model().next_words("a"), store.model().explain(HOSTILE)]
    for html in [page.read_text(), *(result._repr_html_() for result in shown)]:
        tags, texts = parsed(html)
        assert HOSTILE in texts
        assert not tags & {"script", "link", "img"}
    assert "b0" in parsed(page.read_text())[1]  # An alternative.


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["next", "a"], HOSTILE),
        (["next", "a", "--unbounded"], HOSTILE),
        (["trend", HOSTILE, "_a", "--by", "year"], HOSTILE),
        (["study", "--max-order", "2"], "Perplexity"),
    ],
)
def test_plots(cli, path, arguments, label):
    command, *rest = arguments
    for suffix in (".svg", ".png"):
        cli(command, path, *rest, "--plot", path.with_suffix(suffix))
    assert label in ElementTree.parse(path.with_suffix(".svg")).getroot().itertext()
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert ".png, .svg" in cli.error(command, path, *rest, "--plot", "plot.gif")


@pytest.mark.slow
def test_the_commands_of_the_other_jobs(cli, path, write):
    assert cli("find", path, "* c7", "--width", 1).stdout.split() == [HOSTILE, "b7", "c7", "-:9"]
    assert cli.rows("overlap", path, write("test.txt", "b7 c7 new"))[0]["longest_match"] == 2
    assert cli.rows("collocations", path)[0]["second"] == HOSTILE
    assert (
        cli.rows("keywords", path, "--where", "source_row = 9", "--min-count", 1)[0]["word"] == "c7"
    )
    assert len(cli.rows("outliers", path, "--top", 3)) == 3
    lists = write("lists.csv", "id,text,score\n1,c7,0\n1,a,0")
    assert [row["text"] for row in cli.rows("rescore", path, lists, "--best", "--alpha", 1)] == [
        "a"
    ]


@pytest.mark.slow
def test_the_core_imports_neither_the_jobs_nor_spark():
    program = (
        "import sys, lmdb_sql; store = lmdb_sql.connect(); store.import_texts(['a']);"
        " store.train().score('a'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "lmdb_sql.store.model" in modules
    assert not {"lmdb_sql.jobs", "lmdb_sql.spark", "pyspark", "matplotlib"} & set(modules)
