import csv
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
from datetime import datetime
from itertools import permutations

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import rows, sentences
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from pyarrow import parquet

import lmdb_sql
from lmdb_sql.files.reading import input_files
from lmdb_sql.text.passages import ReadOptions

TEXTS = ["007", "NA", "#tag", 'He said "hi", twice;\nthen left', "null", "1e3"]
RECORDS = [{"year": 2000 + place, "Text": text} for place, text in enumerate(TEXTS)]


def read(file, **options):
    [found] = input_files([file], ReadOptions(**options), True, None)
    return [text for run in found.read() for text in run.texts]


def as_csv(records, **form):
    output = io.StringIO()
    csv.writer(output, **form).writerows([records[0], *(r.values() for r in records)])
    return output.getvalue()


def as_workbook(*grids):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for grid in grids:
        sheet = book.create_sheet()
        for number, cells in enumerate(grid, 1):
            for place, value in enumerate(cells, 1):
                cell = sheet.cell(number, place, value)
                cell._value = value  # openpyxl would cut it at Excel's 32,767 characters.
    book.save(output)
    return output.getvalue()


def as_parquet(records):
    output = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(records), output)
    return output.getvalue()


FORMATS = {
    "csv": as_csv,
    "tsv": lambda records: as_csv(records, delimiter="\t"),
    "json": lambda records: json.dumps({"data": records}, indent=2),
    "jsonl": lambda records: "\n".join(map(json.dumps, records)),
    "xlsx": lambda records: as_workbook(
        [["Title"], [], records[0], *(r.values() for r in records)]
    ),
    "parquet": as_parquet,
    "parquet.gz": lambda records: gzip.compress(as_parquet(records)),
}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.every_case
def test_text_stays_text_and_the_rest_is_metadata(store, write, suffix):
    file = write(f"l=zz/a[1].{suffix.upper()}", FORMATS[suffix](RECORDS))
    assert read(file) == TEXTS
    store.import_files(file)
    query = "select json_keys(metadata), metadata->>'year' from documents order by document_id"
    assert rows(store, query) == [(["year"], str(record["year"])) for record in RECORDS]
    [scores] = store.train().score_files(file)
    assert scores["text"].to_pylist() == TEXTS


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_data_frames(store, make):
    store.import_table(
        make([{"body": "One.", "x": 1.5}, {"body": None, "x": float("nan")}]), text_column="body"
    )
    assert rows(store, "select metadata->>'x', words from documents order by document_id") == [
        ("1.5", 2),
        (None, 0),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffid;text\r\n1;a, b\r\n2;c",
        'My export\n\nid,text\n1,"a, b"\n,\n\n2,c\n',
        "Export, May;;\n;;\nid;text;\n1;a, b;\n2;c;\n",
        "sep=;\nid;TEXT \n1;a, b\n2;c\n",
        'id, text\r1, "a, b"\r2, c\r',
        "id\ttext\n1\ta, b\n2\tc\n",
        "text\na, b\nc\n",
        'review\n"a, b"\nc\n',
        'id,text\n1,"a, b"\n\ufeffid,text\n2,c\n',
    ],
)
def test_csv_as_people_save_it(write, saved):
    assert read(write("a.csv", saved)) == ["a, b", "c"]


def test_a_value_that_reads_text_is_no_header(write):
    assert read(write("a.csv", "word\napple\ntext\nzebra\n")) == ["apple", "text", "zebra"]
    assert read(write("a.csv", "My title\n\ntext\nzebra\n")) == ["zebra"]


def test_no_cell_is_lost_to_a_column_of_the_same_name(cli, path, write):
    cli("import", path, write("a.csv", "a_3,a,a,text\n1,2,3,words\n"))
    [document] = cli.rows("sql", path, "select metadata::varchar as cells from documents")
    assert json.loads(document["cells"]) == {"a_3": "1", "a": "2", "a_3_3": "3"}
    [row] = cli.rows("sql", path, "select 1 as a_3, 2 as a, 3 as a")
    assert sorted(row.values()) == [1, 2, 3]


def test_tsv_whose_quotes_are_text(write):
    assert read(write("a.tsv", 'text\tid\n"Hi," he said\t1\n"open\t2\n')) == [
        '"Hi," he said',
        '"open',
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;body\n1;a\n", "`text_column=`.*'id', 'body'"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "Row 3 .* 3 cells"),
        ("a.csv", "id,text\n1,a\nmore of it\n", "Row 3 .* 1 cell"),
        ("a.csv", 'id,text\n1,"open\n2,b\n', "Row 2 .* not closed"),
        ("a.csv", "id,message\n1,call me\n2,Text\n3,bye\n", "'id', 'message'"),
        ("a.json", '{"body": "long", "tags": ["a", "b"]}', "'body', 'tags'"),
        ("a.csv", "text,text\na,b\n", "two columns"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2"),
        ("a.jsonl", '{"text": ["a"]}\n', "list"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 101 + "]" * 101 + "}", "nested"),
        ("a.json", '[{"text": "a"},', "not valid JSON"),
        ("a.parquet", as_parquet(RECORDS)[:-20], "truncated"),
        ("a.xlsx", as_workbook([["text"]])[:-20], "truncated"),
        ("a.xlsx", as_workbook([["text"], ["a"]], [["text"], ["b"]]), "`sheet=`"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_unclear_is_refused_with_its_cause(write, name, content, message):
    with pytest.raises(lmdb_sql.InputError, match=message):
        read(write(name, content))


def test_a_workbook_with_several_sheets(write):
    file = write(
        "a.xlsx", as_workbook([["Notes"]], [["id", "text"], [1, 7], [2], [3, "a_x000D_b"]])
    )
    assert read(file) == ["7", None, "a\rb"]
    assert read(file, sheet="sheet1") == []


def test_the_format_can_be_overruled(write):
    assert read(write("a.txt", '{"t": "a"}'), input_format="jsonl") == ["a"]
    assert read(write("a.csv", "a,b"), input_format="text") == ["a,b"]


@pytest.mark.slow
def test_half_an_emoji_does_not_stop_an_import(store, write):
    store.import_files(write("a.jsonl", r'{"text": "cut \ud83d", "by": "\ud83d"}'))
    assert sentences(store) == ["cut \ufffd"]


def test_the_inaugural_speeches_count_alike_in_every_format(shared, store, write):
    original = shared / "data/prose/inaugural.jsonl.gz"
    records = [json.loads(line) for line in gzip.decompress(original.read_bytes()).splitlines()]
    store.import_files(original, corpus="original")
    store.import_table(pd.DataFrame(records), corpus="frame")
    for suffix in ["csv", "xlsx", "parquet"]:
        store.import_files(write(f"a.{suffix}", FORMATS[suffix](records)), corpus=suffix)
    recent = "cast(metadata->>'year' as int) >= 1950"
    for corpus in ["frame", "csv", "xlsx", "parquet"]:
        assert sentences(store, corpus) == sentences(store, "original")
        assert store.count("freedom", corpus=corpus, where=recent) == store.count(
            "freedom", corpus="original", where=recent
        )


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.slow
def test_a_file_called_tsv_with_another_separator(store, write, separator):
    store.import_files(write("a.tsv", 'id,text\n1,"a, b"\n'.replace(",", separator)))
    assert sentences(store) == [f"a {separator} b"]


def test_a_markdown_fence_does_not_turn_a_table_into_one_column(store, write):
    with pytest.raises(lmdb_sql.InputError, match="Row 4"):
        store.import_files(write("a.csv", "```csv\nid,text\n1,a\n```\n"))


@pytest.mark.parametrize("suffix", ["gzip", "zstd", "BZIP2"])
def test_a_long_name_of_a_compression_hides_no_format(texts_of, suffix):
    assert texts_of(f"a.csv.{suffix}", gzip.compress(b"id,text\n1,a\n")) == ["a"]


def test_zstd_with_the_largest_window(texts_of):
    content = b'{"text": "a"}\n'
    header = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3])
    last_raw_block = (len(content) << 3 | 1).to_bytes(3, "little")
    assert texts_of("a.jsonl.zst", header + last_raw_block + content) == ["a"]


@pytest.mark.parametrize(
    "saved",
    ["sep=,\ntext\na, b\n", '\ufeff"sep=;"\r\nbody\r\na, b\r\n', "SEP=:::\nid:text\n1:a, b\n"],
)
def test_excels_hint_names_the_separator(texts_of, saved):
    assert texts_of("a.csv", saved) == ["a, b"]


TSV_ROWS = {
    '"He said ""go"""\t1\n': 'He said "go"',
    '"two\nlines"\t2\n': "two\nlines",
    '"Go," he said\t3\n': '"Go," he said',
    '"open\t4\n': '"open',
    'a 5"\t5\n': 'a 5"',
}


def test_a_row_of_tsv_reads_alike_among_any_others(texts_of):
    for some in permutations(TSV_ROWS, 3):
        assert texts_of("a.tsv", "text\tid\n" + "".join(some)) == [TSV_ROWS[row] for row in some]


def with_shared_string(spelled):
    """As Excel writes it. Under the header, one cell points into the table of strings."""
    plain, output = zipfile.ZipFile(io.BytesIO(as_workbook([["text"], [0]]))), io.BytesIO()
    part = f'<Override PartName="/xl/strings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    with zipfile.ZipFile(output, "w") as book:
        book.writestr("xl/strings.xml", f'<sst xmlns="{SHEET_MAIN_NS}"><si>{spelled}</si></sst>')
        for name in plain.namelist():
            xml = re.sub("<Override[^>]*sharedStrings[^>]*>", "", plain.read(name).decode())
            book.writestr(name, xml.replace('t="n"', 't="s"').replace("</Types>", part))
    return output.getvalue()


def test_escapes_in_a_workbook_are_undone_once(texts_of):
    spelled, text = "a_x0020_b_x005F_x0020_c x005F_", "a b_x0020_c x005F_"
    assert texts_of("a.xlsx", as_workbook([["text"], [spelled]])) == [text]
    assert texts_of("a.xlsx", with_shared_string(f"<t>{spelled}</t>")) == [text]
    runs = "<r><t>a</t></r><r><t>b</t></r><rPh><t>no</t></rPh>"
    assert texts_of("a.xlsx", with_shared_string(runs)) == ["ab"]


def parquet_with(text):
    sink = io.BytesIO()
    parquet.write_table(pa.table({"text": [text]}), sink)
    return sink.getvalue()


def test_packed_parquet_is_known_whatever_its_name(texts_of):
    assert texts_of("a.parquet", gzip.compress(parquet_with("Sow."))) == ["Sow."]


def test_a_dash_is_standard_input_even_if_a_file_has_that_name(write, monkeypatch):
    monkeypatch.chdir(write("-", parquet_with("no")).parent)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(parquet_with("Sow."))))
    assert read("-", input_format="parquet") == ["Sow."]


@pytest.mark.slow
def test_nanoseconds_need_no_pandas(tmp_path):
    times = pa.array([1_000_000_001], pa.timestamp("ns"))
    inner = pa.StructArray.from_arrays([pa.array([[1]], pa.list_(pa.duration("ns")))], ["laps"])
    parquet.write_table(
        pa.table({"text": ["a"], "at": times, "run": inner}), tmp_path / "a.parquet"
    )
    program = """if True:
        import sys

        class NoPandas:
            def find_spec(self, name, *_):
                if name == "pandas":
                    raise ModuleNotFoundError(name)

        sys.meta_path.insert(0, NoPandas())
        import lmdb_sql, lmdb_sql.jobs
        store = lmdb_sql.connect()
        store.import_files("a.parquet")
        lmdb_sql.jobs.score_file(store.train(order=1), "a.parquet", "out.jsonl")
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    found = json.loads((tmp_path / "out.jsonl").read_text())
    assert (found["at"], found["run"]) == ("1970-01-01T00:00:01.000000001", {"laps": ["1 ns"]})


@pytest.mark.slow
def test_sparks_times_are_right_in_any_year(store, tmp_path):
    times = [datetime(1, 1, 2), datetime(1600, 2, 3, 4, 5, 6, 7), datetime(9999, 12, 31)]
    table = pa.table({"text": ["a", "b", "c"], "at": times})
    file = tmp_path / "a.parquet"
    parquet.write_table(table, file, use_deprecated_int96_timestamps=True, store_schema=False)
    store.import_files(file)
    found = rows(store, "select metadata->>'at' from documents order by source_row")
    assert found == [(time.isoformat(),) for time in times]


def test_a_strict_workbook_is_named_as_such(texts_of):
    usual, strict = zipfile.ZipFile(io.BytesIO(as_workbook([["text"], ["a"]]))), io.BytesIO()
    with zipfile.ZipFile(strict, "w") as archive:
        for name in usual.namelist():
            part = usual.read(name)
            for kind in (b"officeDocument", b"spreadsheetml"):
                part = part.replace(
                    b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind
                )
            archive.writestr(name, part)
    with pytest.raises(lmdb_sql.InputError, match=r"Strict Open XML.*Save it as"):
        texts_of("a.xlsx", strict.getvalue())
