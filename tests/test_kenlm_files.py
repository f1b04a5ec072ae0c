"""KenLM's binary files: scored in place, imported, and damaged."""

import gzip
import json
import pickle
import random
import struct
from collections import Counter

import numpy as np
import pytest
from helpers import rows
from kenlm_binaries import FOLDER, RECORDED, content_of, unpacked
from pytest import approx

import lmdb_sql
from lmdb_sql import kenlm
from lmdb_sql.build import kenlm_ngrams
from lmdb_sql.query.kenlm_file import KenlmFile
from lmdb_sql.text.normalizing import ccnet, datatrove

ASKED, SCORES = RECORDED["asked"], RECORDED["scores"]
SIX_TYPES = ["probing", "rest", "trie", "quantised", "array", "quantised_array"]
SOURCE = FOLDER / "source.arpa.gz"


def tokens(model):
    return np.array([token for line in ASKED for token in model.full_scores(line)])


def ngrams_in(arpa):
    opened = gzip.open if arpa.suffix == ".gz" else open
    with opened(arpa, "rt", encoding="utf-8") as lines:
        fields = [line.rstrip("\n").split("\t") for line in lines if "\t" in line]
    return {ngram: (float(prob), float(*weight)) for prob, ngram, *weight in fields}


def assert_same_ngrams(exported, source):
    found, expected = ngrams_in(exported), ngrams_in(source)
    assert found.keys() == expected.keys()
    # Single precision, and the seventh decimal place, at which a store rounds.
    np.testing.assert_allclose([*map(found.get, expected)], [*expected.values()], 2**-23, 1e-7)


def test_the_recorded_files_have_all_six_types():
    assert [content_of(name)[96] for name in SIX_TYPES] == list(range(6))


@pytest.mark.every_case
@pytest.mark.parametrize("name", SCORES)
def test_every_token_is_as_in_kenlm_in_place_and_after_import(name, tmp_path, path):
    binary, expected = unpacked(name, tmp_path), np.array(SCORES[name])
    with lmdb_sql.connect(path) as store:
        store.import_arpa(binary)
    for file in (binary, path):
        assert tokens(kenlm.Model(file)) == approx(expected, abs=1e-5)
    scores = lmdb_sql.load(binary).score_many(ASKED)
    assert sum(scores["log10_prob"].to_pylist()) == approx(expected[:, 0].sum(), abs=1e-3)
    assert sum(scores["oov"].to_pylist()) == expected[:, 2].sum()


@pytest.mark.parametrize("name", ["probing", "rest", "trie", "array"])
def test_an_unquantised_file_exports_as_its_source(name, store, tmp_path, monkeypatch):
    monkeypatch.setattr(kenlm_ngrams, "_PAIRS_AT_ONCE", 500)
    steps = []
    model = store.import_arpa(unpacked(name, tmp_path), progress=lambda *step: steps.append(step))
    model.export_arpa(tmp_path / "back.arpa")
    assert_same_ngrams(tmp_path / "back.arpa", SOURCE)
    assert [done for _, done in steps] == approx(sorted(done for _, done in steps))
    is_estimated = any(step.startswith("Recovering 2-grams, about") for step, _ in steps)
    assert is_estimated == (name in ("probing", "rest"))


def test_the_published_kinds_score_and_export_as_kenlm_has_them(shared, store, tmp_path):
    lines = (shared / "reference/kenlm_binary_scores.tsv").read_text("utf-8").splitlines()[1:]
    table, folder = [line.split("\t") for line in lines], shared / "data/kenlm"
    names = {name for name, _, _ in table} - {"trie_no_words.bin"}
    assert len(names) == 9
    gaps = store.import_arpa(folder / "gaps.arpa.gz", model="gaps")
    for name in sorted(names):
        texts, scores = zip(
            *((row[1], float(row[2])) for row in table if row[0] == name), strict=True
        )
        imported = store.import_arpa(folder / name, replace=True)
        models = [lmdb_sql.load(folder / name), imported]
        if name.startswith("gaps"):
            models.append(gaps)
        elif "_q" not in name:
            imported.export_arpa(tmp_path / "back.arpa")
            assert_same_ngrams(tmp_path / "back.arpa", folder / "source.arpa.gz")
        for model in models:
            assert model.score_many(texts)["log10_prob"].to_pylist() == approx(scores, abs=1e-4)
    with pytest.raises(lmdb_sql.InputError, match="built with -v"):
        lmdb_sql.load(folder / "trie_no_words.bin")


@pytest.mark.slow
def test_an_imported_file_is_an_ordinary_model(cli, tmp_path, path):
    cli("import-arpa", path, unpacked("probing", tmp_path), "--model", "binary")
    cli("import-arpa", path, SOURCE, "--model", "source")
    with lmdb_sql.connect(path) as store:
        ours, source = store.model("binary"), store.model("source")
        assert [one.word for one in ours.next_words("the")] == [
            one.word for one in source.next_words("the")
        ]
        ours.compile(tmp_path / "ours.lm")
        assert lmdb_sql.load(tmp_path / "ours.lm").score(ASKED[0]) == approx(source.score(ASKED[0]))


@pytest.mark.slow
def test_the_commands_answer_as_from_the_arpa_file(cli, tmp_path, write):
    binary, text = unpacked("probing", tmp_path), write("text.txt", "\n".join(ASKED).upper())
    lists = write("lists.csv", "id,text,score\n1,Corpus the,-1\n1,The corpus,-1\n")
    for command, *arguments in [
        ("prob", "Corpus", "--context", "The"),
        ("score", "--file", text),
        ("explain", "The corpus, and zebras."),
        ("perplexity", text),
        ("rescore", lists, "--alpha", 1),
    ]:
        found, expected = (
            cli.rows(command, file, *arguments, "--tokenizer", "words") for file in (binary, SOURCE)
        )
        for row, other in zip(found, expected, strict=True):
            assert row == {
                key: approx(one, rel=1e-5) if isinstance(one, float) else one
                for key, one in other.items()
            }
        assert found != cli.rows(command, binary, *arguments)


def test_what_needs_the_whole_trie_says_to_import(cli, tmp_path):
    for binary in (unpacked(name, tmp_path) for name in ("probing", "trie")):
        for command, *arguments in [
            ("next", "the"),
            ("next", "zebra"),
            ("complete", "the c"),
            ("generate",),
            ("compile", tmp_path / "model.lm"),
        ]:
            assert "`lmdb-sql import-arpa`" in cli.error(command, binary, *arguments)
    assert not (tmp_path / "model.lm").exists()


def test_a_model_with_its_own_tokenizer_refuses_another(cli, tmp_path, path):
    cli("import-arpa", path, SOURCE)
    cli("compile", SOURCE, tmp_path / "model.lm", "--tokenizer", "chars")
    assert lmdb_sql.load(tmp_path / "model.lm").tokenizer == "chars"
    for file in (path, tmp_path / "model.lm"):
        assert "its own tokenizer" in cli.error("score", file, "a", "--tokenizer", "words")


@pytest.mark.slow
def test_a_pickle_has_the_path_and_the_tokenizer(tmp_path):
    binary = unpacked("probing", tmp_path)
    model = lmdb_sql.load(binary, tokenizer="words")
    assert model.backend.record.storage != lmdb_sql.load(binary).backend.record.storage
    saved = pickle.dumps(model)
    assert len(saved) < 2000
    assert pickle.loads(saved).score("The Corpus") == model.score("the corpus")
    del model
    unpacked("trie", tmp_path).replace(binary)
    with pytest.raises(lmdb_sql.InputError, match="replaced"):
        pickle.loads(saved)


@pytest.mark.parametrize("name", ["trie", "second_end_probing"])
def test_the_vocabulary_is_that_of_the_source(name, tmp_path):
    words = sorted(ngram for ngram in ngrams_in(SOURCE) if " " not in ngram and ngram != "<unk>")
    assert kenlm.Model(unpacked(name, tmp_path)).vocabulary == words


def test_ccnet_and_datatrove_differ_in_numbers():
    text = " Él paid “12.50”—twice…\nin\t２０２４ "
    assert ccnet(text) == 'el paid "00.00" - twice...in0000'
    assert datatrove(text) == 'el paid "0" - twice...in0'


def test_filter_gives_datatroves_perplexities(cli, tmp_path, write):
    pytest.importorskip("sentencepiece")
    expected = RECORDED["datatrove"]
    shard = write("in/shard.jsonl", "".join(json.dumps({"text": one}) + "\n" for one in expected))
    binary, tokenizer = unpacked("pieces", tmp_path), f"datatrove:{FOLDER / 'pieces.model'}"
    folders = "--output", tmp_path / "kept", "--rejected", tmp_path / "rejected"
    cli("filter", binary, shard, *folders, "--scores", "--tokenizer", tokenizer)
    written = [
        json.loads(line)
        for folder in folders[1::2]
        for line in (folder / "shard.jsonl").read_bytes().splitlines()
    ]
    # datatrove rounds to one decimal place.
    assert {row["text"]: round(row["perplexity"], 1) for row in written} == expected
    with lmdb_sql.connect() as store:
        scores = store.import_arpa(binary, tokenizer=tokenizer).score_many([*expected])
    assert [round(one, 1) for one in scores["perplexity"].to_pylist()] == [*expected.values()]


def patched(name, place, new):
    content = content_of(name)
    return content[:place] + new + content[place + len(new) :]


@pytest.mark.every_case
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (content_of("trie")[:60], "truncated"),
        (content_of("trie")[:5000], "truncated"),
        (content_of("probing")[:-3], "truncated"),
        (patched("trie", 34, b"incomplete\n\0"), "unfinished"),
        (patched("trie", 49, b"4"), "version 4 of the format"),
        (patched("trie", 104, b"\0"), "version 0 of its layout"),
        (patched("trie", 100, b"\0"), "built with -v"),
        (patched("trie", 60, struct.pack(">f", 1)), "big-endian"),
        (patched("trie", 96, b"\6"), "unknown type 6"),
        (patched("trie", 88, b"\1"), "order 1"),
        (patched("array", 124, b"\xff" * 8), "header is damaged"),
        (patched("probing", 116, struct.pack("<Q", 2**40)), "header is damaged"),
        (patched("probing", 92, struct.pack("<f", float("nan"))), "nan buckets"),
        (gzip.compress(content_of("trie")), "not compressed"),
    ],
    ids=range(14),
)
def test_a_bad_file_gets_its_cause(content, cause, write, store):
    for opened in (lmdb_sql.load, store.import_arpa):
        with pytest.raises(lmdb_sql.InputError, match=cause):
            opened(write("bad.bin", content))


def test_a_hash_that_is_not_recovered_stores_nothing(tmp_path, write, store):
    file = KenlmFile(unpacked("probing", tmp_path))
    start, _, width = file.layout.tables[4]
    cell = start + width * file.buckets(4)[:, 0].nonzero()[0][0]
    with pytest.raises(lmdb_sql.InputError, match="1 of its 4-grams cannot be recovered"):
        store.import_arpa(write("bad.bin", patched("probing", 4 * cell, b"junk")))
    assert rows(store, "from models") == []


def test_a_full_hash_table_is_an_error_and_no_endless_search(tmp_path, write):
    start, size, width = KenlmFile(unpacked("probing", tmp_path)).layout.tables[2]
    file = write("bad.bin", patched("probing", 4 * start, b"\1" * (4 * size * width)))
    for model in (lmdb_sql.load(file), kenlm.Model(file)):
        with pytest.raises(lmdb_sql.InputError, match="2-grams is full"):
            model.score("the corpus")


def corrupted(content, rng):
    place = rng.randrange(8, rng.choice([200, len(content), len(content)]))
    size = rng.choice([1, 1, 4, 8, 100, 3000])
    before, old, after = content[:place], content[place : place + size], content[place + size :]
    flipped = bytes(byte ^ (1 << rng.randrange(8)) for byte in old)
    overwritten = [flipped, rng.randbytes(len(old)), bytes(len(old)), b"\xff" * len(old)]
    return rng.choice([before, before + after, *(before + new + after for new in 2 * overwritten)])


@pytest.mark.parametrize("name", SIX_TYPES)
def test_corrupted_files_give_an_answer_or_a_clear_error(name, write, store):
    rng, content, outcomes = random.Random(name), content_of(name), Counter()

    def in_place(file):
        lmdb_sql.load(file).score_many(ASKED)
        lmdb_sql.load(file).explain(ASKED[0])
        assert not np.isnan(tokens(kenlm.Model(file))).any()

    def imported(file):
        store.import_arpa(file, replace=True).score(ASKED[0])

    for trial in range(60):
        file = write(f"{trial}.bin", corrupted(content, rng))
        for use in [in_place, imported] if trial % 2 else [in_place]:
            try:
                use(file)
                outcomes[use, "answer"] += 1
            except (lmdb_sql.InputError, kenlm.LoadError) as error:
                outcomes[use, "error" if file.name in str(error) else str(error)] += 1
    assert {outcome for _, outcome in outcomes} == {"answer", "error"}
    assert min(outcomes[in_place, "answer"], outcomes[imported, "error"]) > 5


@pytest.mark.slow
def test_filling_and_correcting_ask_for_an_import(write):
    model = lmdb_sql.load(write("model.bin", content_of("trie")))
    for text in ("___", "qqq ___ the"):
        with pytest.raises(lmdb_sql.UsageError, match="Import it first"):
            model.fill(text)
    with pytest.raises(lmdb_sql.UsageError, match="Import it first"):
        model.correct("teh")
