"""Model files. That they give the store's answers is among the properties."""

import gzip
import json
import multiprocessing
import os
import pickle
import random
import shutil
import subprocess
import sys
import warnings
from importlib import import_module
from inspect import isclass, isfunction
from pathlib import Path
from pkgutil import iter_modules

import pyarrow as pa
import pytest
from helpers import random_corpus
from stores.make_model_file import answers_of, fill

import lmdb_sql
from lmdb_sql import query
from lmdb_sql.query import model_file
from lmdb_sql.store import loading

KEPT = Path(__file__).parents[1] / "stores"
LINES = [" ".join(words) for words in random_corpus(3, size=300)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    with lmdb_sql.connect(folder / "store.duckdb") as store:
        fill(store)
        for name in ["prose", "moods"]:
            store.model(name).compile(folder / f"{name}.lm")
        store.import_texts(LINES, corpus="split", tokenizer="whitespace")
        store.train("split", order=4).compile(folder / "split.lm")
        store.model("split").export_arpa(folder / "split.arpa.gz")
    return folder


@pytest.mark.parametrize("name", ["prose", "moods"])
def test_it_writes_prose_and_classifies_as_the_store_does(folder, name):
    with lmdb_sql.connect(folder / "store.duckdb", read_only=True) as store:
        assert answers_of(lmdb_sql.load(folder / f"{name}.lm")) == answers_of(store.model(name))


@pytest.mark.parametrize("name", ["prose", "moods"])
@pytest.mark.parametrize("version", range(1, model_file.FORMAT + 1))
def test_a_file_of_every_format_gives_its_answers(write, version, name):
    file = write("kept.lm", gzip.decompress((KEPT / f"{name}_{version}.lm.gz").read_bytes()))
    expected = json.loads((KEPT / f"{name}_{version}.json").read_text(encoding="utf-8"))
    assert answers_of(lmdb_sql.load(file)) == expected


@pytest.mark.slow
def test_a_model_that_does_not_fit_in_memory_gives_the_same_file(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "_BYTES_PER_WORD", 10**12)
    with lmdb_sql.connect(folder / "store.duckdb", read_only=True) as store:
        store.model("split").compile(tmp_path / "large.lm")
    assert (tmp_path / "large.lm").read_bytes() == (folder / "split.lm").read_bytes()


@pytest.mark.parametrize("method", ["fork", "spawn"] if os.name == "posix" else ["spawn"])
@pytest.mark.slow
def test_its_pickle_is_its_path(folder, method):
    member = lmdb_sql.load(folder / "moods.lm", label="sad")
    assert len(pickle.dumps(member)) < 500
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(member.score, ["It sank."]).get(100) == member.score("It sank.")


@pytest.mark.slow
def test_a_replaced_file_leaves_its_readers_alone_and_is_not_mistaken(folder, tmp_path):
    file = shutil.copy(folder / "split.lm", tmp_path / "model.lm")
    old = lmdb_sql.load(file)
    score, pickled = old.score(LINES[0]), pickle.dumps(old)
    lmdb_sql.load(folder / "prose.lm").compile(file)
    assert (old.score(LINES[0]), lmdb_sql.load(file).name) == (score, "prose")
    with pytest.raises(lmdb_sql.InputError, match="replaced by another model"):
        pickle.loads(pickled)


@pytest.mark.parametrize("file", ["split.lm", "split.arpa.gz"])
@pytest.mark.parametrize(
    "command",
    [
        ["next", "<s> w1"],
        ["complete", "w1 w"],
        ["prob", "w1", "--context", "<s> w0"],
        ["score", "w0 w1 zebra", "--buckets", "30,60"],
        ["perplexity", "texts.txt"],
        ["generate", "--temperature", "0"],
        ["rescore", "lists.jsonl", "--alpha", "1"],
        ["filter", "texts.txt", "--output", "kept", "--max-perplexity", "9", "--threads", "1"],
    ],
    ids=lambda command: command[0],
)
def test_a_file_of_any_name_serves_in_place_of_a_store(
    cli, folder, write, monkeypatch, file, command
):
    monkeypatch.chdir(write("texts.txt", "\n".join(LINES[:9])).parent)
    write(
        "lists.jsonl", '{"id": 1, "text": "w9 w0", "score": 0}\n{"id": 1, "text": "w0", "score": 0}'
    )
    name, *arguments = command
    expected = cli.rows(name, folder / "store.duckdb", *arguments, "--model", "split")
    shutil.rmtree("kept", ignore_errors=True)
    assert cli.rows(name, shutil.copy(folder / file, "nameless"), *arguments) == expected


@pytest.mark.slow
def test_a_file_explains_as_the_store_does(cli, folder, write):
    texts = write("texts.txt", "\n".join(LINES[:40]))
    for given in [["w0 w1 zebra"], ["--file", texts]]:
        expected = cli.rows("explain", folder / "store.duckdb", *given, "--model", "split")
        assert cli.rows("explain", folder / "split.lm", *given) == expected


@pytest.mark.slow
def test_files_are_compared_by_their_paths(cli, folder):
    [row] = cli.rows("score", folder / "split.lm", "w0 w1", "--against", folder / "split.arpa.gz")
    assert row["log10_ratio"] == 0


@pytest.mark.slow
def test_no_output_overwrites_the_file_that_is_asked(cli, folder, write):
    file = write("model.csv", (folder / "split.lm").read_bytes())
    assert "is an input" in cli.error("score", file, "--file", __file__, "--output", file)
    assert "is an input" in cli.error("compile", file, file)


@pytest.mark.parametrize("name", ["model.arpa", "model.lm.gz", "-"])
@pytest.mark.slow
def test_a_name_that_promises_another_format_is_refused(cli, folder, name):
    assert "model.lm" in cli.error("compile", folder / "split.lm", name)


@pytest.mark.slow
def test_other_arrow_files_and_newer_formats_are_named(folder, tmp_path, monkeypatch):
    with pa.ipc.new_file(tmp_path / "table.arrow", pa.schema({"text": pa.string()})):
        pass
    with pytest.raises(lmdb_sql.InputError, match="not a model"):
        lmdb_sql.load(tmp_path / "table.arrow")
    monkeypatch.setattr(model_file, "FORMAT", 0)
    with pytest.raises(lmdb_sql.InputError, match="newer"):
        lmdb_sql.load(folder / "split.lm")


def damaged(content, rng):
    changed, place = bytearray(content), rng.randrange(6, len(content))
    match rng.randrange(4):
        case 0:
            return content[:place]
        case 1:
            changed[place] ^= 1 << rng.randrange(8)
        case 2:
            size = min(rng.choice([8, 500, 5000]), len(content) - place)
            changed[place : place + size] = rng.choice(
                [b"\0" * size, b"\xff" * size, rng.randbytes(size)]
            )
        case _:
            for place in rng.sample(range(len(content) // 5, len(content) * 4 // 5), 40):
                changed[place] = rng.randrange(256)
    return bytes(changed)


@pytest.mark.parametrize("name", ["split", "moods"])
@pytest.mark.slow
def test_a_damaged_file_gives_an_answer_or_a_clear_error(folder, write, monkeypatch, name):
    monkeypatch.setattr(model_file, "ALWAYS_VERIFIED_BYTES", 0)  # As for a large file.
    content, rng, outcomes = (folder / f"{name}.lm").read_bytes(), random.Random(name), set()
    for number in range(200):
        file = write(f"{number}.lm", damaged(content, rng))
        try:
            with warnings.catch_warnings(action="ignore"):
                answers_of(model := lmdb_sql.load(file), LINES[:20])
                if not model.labels:
                    model.fill("we ___ w1"), model.correct("we sta"), model.complete("", words=2)
                if name == "split":
                    list(lmdb_sql.kenlm.Model(file).full_scores(LINES[0]))
            outcomes.add("answer")
        except lmdb_sql.Error as error:
            outcomes.add("damaged" if "damaged" in str(error) else "other")
    assert outcomes >= {"answer", "damaged"}


@pytest.mark.slow
def test_damage_is_found_at_once_in_a_small_file_and_by_check_in_any(
    cli, folder, write, monkeypatch
):
    content = bytearray((folder / "split.lm").read_bytes())
    content[len(content) // 2] ^= 1
    assert "damaged" in cli.error("next", write("bad.lm", content))
    monkeypatch.setattr(model_file, "ALWAYS_VERIFIED_BYTES", 0)
    assert "damaged" in cli.error("check", write("bad.lm", content))
    assert cli.rows("check", folder / "split.lm")[0]["ok"]


def modules_after(program, *arguments, **environment):
    program = f"import sys, lmdb_sql; {program}; print(*sys.modules)"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return set(subprocess.check_output(command, text=True, env=os.environ | environment).split())


@pytest.mark.slow
def test_querying_a_file_imports_no_database(folder):
    program = (
        "model = lmdb_sql.load(sys.argv[1]); model.score('We sat.'); model.score_many(['é']);"
        "model.generate(); model.complete('We s'); model.explain('We sat');"
        "model.score('We sat.', cache=True); model.explain('We', cache=True);"
        "model.perplexity(['We sat.'], cache=True); model.complete('We s', cache=True)"
    )
    assert not modules_after(program, folder / "prose.lm") & {"duckdb", "sqlalchemy"}


@pytest.mark.slow
def test_a_question_to_a_store_imports_no_compiler(folder):
    program = (
        "model = lmdb_sql.connect(sys.argv[1], read_only=True).model('prose');"
        "model.score('We sat.'); model.next_words('we'); model.generate(); model.complete('We s')"
    )
    assert "numba" not in modules_after(program, folder / "store.duckdb")


@pytest.mark.slow
def test_processes_fill_one_cache_of_code_and_then_need_no_compiler(folder, tmp_path):
    program = (
        "model = lmdb_sql.load(sys.argv[1]); model.score_many(['We sat.'] * 10_000);"
        "model.score('We sat.'); model.generate(); model.explain('We sat'); model.fill('We ___.');"
        "model.correct('We sta.'); lmdb_sql.kenlm.Model(sys.argv[1]).score('we sat')"
    )
    file, cache = folder / "prose.lm", {"NUMBA_CACHE_DIR": str(tmp_path)}
    modules_after("lmdb_sql.load(sys.argv[1]).next_words('we')", file, **cache)
    modules_after("lmdb_sql.load(sys.argv[1]).generate()", file, **cache)
    assert "numba.np.linalg" in modules_after(program, file, **cache)
    assert "numba.np.linalg" not in modules_after(program, file, **cache)


def test_no_method_of_a_named_tuple_has_the_name_of_a_field():
    # numba would take the one for the other, depending on what the process had compiled before.
    modules = [import_module(one.name) for one in iter_modules(query.__path__, "lmdb_sql.query.")]
    kinds = {one for module in modules for one in vars(module).values() if isclass(one)}
    kinds = {kind for kind in kinds if kind.__module__.startswith("lmdb_sql.query.")}
    kinds = {kind for kind in kinds if issubclass(kind, tuple)}
    methods = {name for kind in kinds for name, one in vars(kind).items() if isfunction(one)}
    assert "children" in methods
    assert not methods & {field for kind in kinds for field in kind._fields}


@pytest.mark.slow
def test_it_needs_no_folder_for_compiled_code(folder):
    program = "assert lmdb_sql.load(sys.argv[1]).prob('w0') > 0"
    no_folder = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert "numba" in modules_after(program, folder / "split.lm", **no_folder)
