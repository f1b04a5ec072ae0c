import bz2
import gzip
import json
import lzma
import os
import subprocess
import sys
import textwrap
from importlib.resources import files

import pyarrow as pa
import pytest
from helpers import rows, sentences

import lmdb_sql
from lmdb_sql.files import streams
from lmdb_sql.files.reading import input_files
from lmdb_sql.text.passages import MAX_LINE_LENGTH, ReadOptions

CLEAN = "Café one.\nTwo words\n"
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
PARAGRAPHS = (files("lmdb_sql.cli") / "sample.txt").read_text().splitlines()


def read(file, **options):
    [found] = input_files([file], ReadOptions(**options), True, None)
    return [text for run in found.read() for text in run.texts]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("é", "e\u0301").replace(" ", "\u00a0"),
        CLEAN.replace("\n", " \n\n"),
    ],
)
@pytest.mark.every_case
def test_a_file_as_people_save_it(store, write, saved):
    store.import_files(write("f[1] *.txt", saved))
    assert sentences(store) == ["café one .", "two words"]


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_whole_joined_and_truncated(write, suffix):
    packed = PACKERS[suffix](CLEAN.encode() * 500)
    assert read(write(f"a.txt.{suffix}", packed * 2)) == CLEAN.splitlines() * 1000
    for damaged in [packed[:-9], packed + b"x" + packed, packed + packed[:12] + packed[14:]]:
        with pytest.raises(lmdb_sql.InputError, match="truncated or damaged"):
            read(write(f"b.txt.{suffix}", damaged))


def test_padding_between_xz_streams(write):
    assert read(write("a.xz", lzma.compress(b"a\n") + bytes(8) + lzma.compress(b"b"))) == ["a", "b"]


@pytest.mark.slow
def test_xz_is_refused_wherever_it_is_cut_or_changed(write):
    packed = lzma.compress(CLEAN.encode())
    for place in range(6, len(packed)):
        changed = packed[:place] + bytes([packed[place] ^ 0x55]) + packed[place + 1 :]
        for damaged in [packed[:place], changed]:
            with pytest.raises(lmdb_sql.InputError, match="truncated or damaged"):
                read(write("a.xz", damaged))


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_text_from_a_pipe(monkeypatch, suffix):
    source, sink = os.pipe()
    os.write(sink, PACKERS[suffix](CLEAN.encode()))
    os.close(sink)
    with open(source) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert read("-") == CLEAN.splitlines()


def test_other_encodings_are_named_not_guessed(write):
    latin = write("latin.txt", b"fine\n" * 300_000 + b"caf\xe9\n")
    with pytest.raises(lmdb_sql.InputError, match=r"latin.txt.*line 300,001.*0xe9.*`encoding=`"):
        read(latin)
    assert read(latin, encoding="latin-1")[-1] == "café"
    with pytest.raises(lmdb_sql.UsageError, match="not an encoding"):
        read(latin, encoding="zip")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("size", [3, 2**20])
def test_a_bom_names_the_encoding(write, monkeypatch, codec, size):
    monkeypatch.setattr(streams, "_CHUNK", size)
    marked = ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(codec)
    for encoding in ["utf-8", "cp1252", codec]:
        assert read(write("a.txt", marked * 2), encoding=encoding) == CLEAN.splitlines() * 2
    with pytest.raises(lmdb_sql.InputError, match="line 3 has the byte"):
        read(write("cut.txt", marked + "é".encode(codec)[:-1]))


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_without_a_bom_needs_its_encoding(write, codec):
    wide = write("wide.txt", CLEAN.encode(codec))
    for wrong in ["utf-8", "latin-1", "utf-16"]:
        with pytest.raises(lmdb_sql.InputError, match=r"`encoding=`.*utf-16-le"):
            read(wide, encoding=wrong)
    assert read(wide, encoding=codec) == CLEAN.splitlines()


def test_wide_text_in_a_folder_is_not_skipped_as_binary(store, write, tmp_path):
    write("a.txt", CLEAN.encode())
    write("wide.txt", CLEAN.encode("utf-16-le"))
    with pytest.raises(lmdb_sql.InputError, match=r"wide.txt.*UTF-16"):
        store.import_files(tmp_path)


def test_a_late_nul_is_refused_with_its_line(write):
    with pytest.raises(lmdb_sql.InputError, match=r"Line 2,001 .* NUL"):
        read(write("a.txt", b"fine\n" * 2000 + b"\0\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n", "PDF"),
        (b"made by a toolkit\n\\data\\\nngram 1=4\n", "ARPA"),
        (b"PK\x03\x04", "zip"),
        (b"\x7fELF\x02\x01\x00\x00", "NUL"),
    ],
)
def test_what_is_not_text_is_refused_with_its_cause(write, content, cause):
    with pytest.raises(lmdb_sql.InputError, match=cause):
        read(write("a.txt", content))


@pytest.mark.parametrize("width", [40, 72, 100])
def test_wrapped_prose_is_joined(write, width):
    wrapped = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in PARAGRAPHS)
    assert read(write("a.txt", wrapped)) == PARAGRAPHS
    assert read(write("a.txt", wrapped), lines="unwrapped") == wrapped.splitlines()


@pytest.mark.parametrize(
    "lines",
    [
        PARAGRAPHS,
        " ".join(PARAGRAPHS).replace(". ", ".\n").splitlines(),
        [f"show me the flights from boston to denver on day {day}" for day in range(100)],
        ["Roses are red and the sky is blue", "Sugar is sweet as the morning dew"] * 9 + ["End."],
    ],
)
def test_other_lines_stay_apart(write, lines):
    file = write("a.txt", "\n".join(lines))
    assert read(file) == lines
    assert read(file, lines="wrapped") == [" ".join(lines)]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with RLIMIT_AS")
@pytest.mark.parametrize(
    ("name", "start", "filler", "cause"),
    [
        ("line.txt.gz", b"", b"word ", "Line 1 of"),
        ("cell.csv.gz", b'text\n"', b"a" * 999 + b"\n", "A cell in row 2"),
        ("all.json.gz", b"[", b'"' + b"a" * 999 + b'",\n', "JSON Lines has no such limit"),
        ("deep.jsonl.gz", b"[" * 100_000 + b"\n", b"1\n", "nested"),
    ],
)
@pytest.mark.slow
def test_input_past_a_limit_is_refused_within_a_cap_on_memory(write, name, start, filler, cause):
    member = gzip.compress(filler * (2**24 // len(filler)))
    file = write(name, gzip.compress(start) + member * (32 * MAX_LINE_LENGTH // 2**24))
    program = """if True:
        import resource, sys
        from lmdb_sql.files.reading import ReadOptions, input_files
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        for _ in input_files(sys.argv[1], ReadOptions(), False, None)[0].read(): pass
    """
    result = subprocess.run([sys.executable, "-c", program, file], capture_output=True, text=True)
    assert "InputError" in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("book", "share"),
    {"austen-persuasion": 1, "carroll-alice": 0.97, "melville-moby_dick": 0.99}.items(),
)
def test_a_wrapped_book_equals_one_with_a_paragraph_a_line_but_for_its_verse(
    shared, store, write, book, share
):
    file = shared / f"data/prose/{book}.txt"
    lines = (line.strip() or "\n" for line in file.read_text().splitlines())
    store.import_files(file, corpus="wrapped")
    store.import_files(write("flat.txt", " ".join(lines)), corpus="flat")
    wrapped, flat = set(sentences(store, "wrapped")), set(sentences(store, "flat"))
    assert len(wrapped & flat) >= share * len(flat)


def test_real_transcripts_and_declarations_are_not_wrapped(shared, write):
    utterances = json.loads((shared / "data/nbest/atis.train.json").read_text())
    atis = write("atis.txt", "\n".join(utterance["output"] for utterance in utterances))
    for file in [atis, *(shared / "data/udhr").glob("*.txt")]:
        assert read(file) == read(file, lines="unwrapped"), file


@pytest.mark.parametrize(
    ("language", "word"),
    {
        "arb": "الإنسان",
        "cmn_hans": "权",
        "eng": "rights",
        "fra": "l'homme",
        "hin": "अधिकारों",
        "jpn": "の",
        "rus": "человек",
        "tur": "insan",
    }.items(),
)
def test_every_script_has_words_and_sentences(shared, store, language, word):
    assert 90 < store.import_files(shared / f"data/udhr/{language}.txt").sentences < 140
    assert store.count(word) >= 5
    assert rows(store, "select max(length(word)) < 25 from vocabulary") == [(True,)]
