import csv

import pytest
from helpers import random_corpus
from pyarrow import parquet

import lmdb_sql
from lmdb_sql.build import arpa_writing

LINES = [" ".join(words) for words in random_corpus(2)]


def sections(text):
    """The fields of each line, by order, after checking all that a strict reader does."""
    header, *bodies, end = text.split("\n\n")
    found = [[line.split("\t") for line in body.splitlines()[1:]] for body in bodies]
    sizes = [f"ngram {n}={len(lines)}" for n, lines in enumerate(found, 1)]
    assert (header.splitlines(), end) == (["\\data\\", *sizes], "\\end\\\n")
    ranks = {fields[1]: rank for rank, fields in enumerate(found[0])}
    assert {"<s>", "</s>", "<unk>"} <= set(ranks)
    below = {()}
    for n, lines in enumerate(found, 1):
        assert {len(fields) for fields in lines} == {2 if n == len(found) else 3}
        ngrams = [tuple(ranks[word] for word in fields[1].split(" ")) for fields in lines]
        assert ngrams == sorted(ngrams)
        assert {part for ngram in ngrams for part in (ngram[:-1], ngram[1:])} <= below
        below = set(ngrams)
    return found


def exported(model, beside):
    model.export_arpa(beside.with_name("exported.arpa"))
    return sections(beside.with_name("exported.arpa").read_text())


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_export_then_import_changes_no_score(store, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(arpa_writing, "_LINES_AT_ONCE", 200)
    store.import_texts(LINES[:100], tokenizer="whitespace")
    model = store.train(order=4)
    model.export_arpa(tmp_path / f"lm.arpa{suffix}")
    again = store.import_arpa(tmp_path / f"lm.arpa{suffix}", model="again")
    assert again.score_many(LINES) == model.score_many(LINES)
    if not suffix:
        assert list(map(len, sections((tmp_path / "lm.arpa").read_text()))) == model.ngram_counts


@pytest.mark.slow
def test_a_missing_context_or_suffix_is_filled_in(store, write):
    file = write(
        "lm.arpa",
        "\\data\\\nngram 1=2\nngram 2=0\nngram 3=1\n\\1-grams:\n-0.5 a -0.25\n-0.75 b\n"
        "\\2-grams:\n\\3-grams:\n-0.1 a b a\n\\end\\\n",
    )
    assert exported(store.import_arpa(file), file)[1] == [
        ["-1.0000000", "a b", "0.0000000"],
        ["-0.5000000", "b a", "0.0000000"],
    ]


@pytest.mark.slow
def test_nothing_is_written_that_kenlm_refuses(store, write):
    file = write(
        "lm.arpa",
        "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-99 <s> -inf\n-0.5 a -99999\n-inf b\n"
        "\\2-grams:\n0.001 a b\n\\end\\\n",
    )
    unigrams, bigrams = exported(store.import_arpa(file), file)
    assert unigrams[0] == ["0", "<s>", "-99"]
    assert unigrams[3:] == [["-0.5000000", "a", "-99"], ["-inf", "b", "0.0000000"]]
    assert bigrams == [["0", "a b"]]


@pytest.mark.slow
def test_the_patch_of_wav2vec2_recipes_costs_a_sentence_nothing(store, tmp_path, caplog):
    store.import_texts(["tide in", "tide out"], tokenizer="whitespace")
    model, file = store.train(order=2), tmp_path / "lm.arpa"
    model.export_arpa(file)
    lines = file.read_text().replace("ngram 1=6", "ngram 1=7").splitlines(keepends=True)
    at = next(at for at, line in enumerate(lines) if "<s>" in line)
    file.write_text("".join([*lines[: at + 1], lines[at].replace("<s>", "</s>"), *lines[at + 1 :]]))
    patched = store.import_arpa(file, model="patched")
    assert f"Line {at + 3} of {file} repeats </s>" in caplog.text
    assert patched.score("tide in") == model.score("tide in")
    # After `tide`, the end backs off to its unigram, whose probability is now 1.
    assert patched.prob("</s>", "tide") == pytest.approx(0.5)


@pytest.mark.parametrize("smoothing", ["mle", "add-k", "stupid-backoff"])
@pytest.mark.slow
def test_what_arpa_cannot_express_is_refused_and_no_file_changes(store, write, smoothing):
    store.import_texts(["a b"])
    file = write("lm.arpa", "mine")
    with pytest.raises(lmdb_sql.UsageError, match="ARPA's rule"):
        store.train(smoothing=smoothing).export_arpa(file)
    assert [other.read_text() for other in file.parent.iterdir()] == ["mine"]


@pytest.mark.slow
def test_the_store_is_never_overwritten(cli, path):
    cli("import", path, "-", stdin="a b")
    cli("train", path)
    assert "is a store" in cli.error("export-arpa", path, path)


def test_counts_go_out_in_three_formats(cli, path):
    cli("import", path, "-", "--tokenizer", "whitespace", stdin="=a b\n=a b")
    for suffix in [".counts", ".csv", ".parquet"]:
        cli("ngrams", path, "--output", path.with_suffix(suffix))
    assert sorted(path.with_suffix(".counts").read_text().splitlines()) == sorted(
        f"{ngram}\t2" for ngram in ["<s>", "=a", "b", "</s>", "<s> =a", "=a b", "b </s>"]
    )
    with open(path.with_suffix(".csv")) as table:
        assert list(csv.reader(table))[1:] == [["'=a", "b", "2", "1.0"]]
    assert parquet.read_table(path.with_suffix(".parquet"))["context"].to_pylist() == ["=a"]


@pytest.mark.parametrize("name", ["m.bin", "m.arpa.KLM", "m.parquet", "m.csv.gz", "m.arpa.zstd"])
@pytest.mark.slow
def test_a_name_that_promises_another_format_is_refused(store, tmp_path, name):
    store.import_texts(LINES[:20])
    model = store.train(order=2)
    with pytest.raises(lmdb_sql.UsageError, match="promises another format"):
        model.export_arpa(tmp_path / name)
    assert not (tmp_path / name).exists()
    for usual in ("m", "m.lm", "m.txt", "m.3gram.gz"):
        model.export_arpa(tmp_path / usual)


@pytest.mark.parametrize("order", [6, 7])
@pytest.mark.slow
def test_an_order_that_kenlm_rejects_gets_a_notice(store, tmp_path, caplog, order):
    store.import_texts(LINES[:20])
    store.train(order=order).export_arpa(tmp_path / "m.arpa")
    assert ("KENLM_MAX_ORDER=7" in caplog.text) == (order == 7)
