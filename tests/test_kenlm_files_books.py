"""Every type of KenLM binary, built from `books` at order 5. It needs KenLM's programs."""

import gzip
import shutil
import subprocess

import numpy as np
import pytest

import lmdb_sql

pytestmark = pytest.mark.skipif(
    not (shutil.which("lmplz") and shutil.which("build_binary")),
    reason="KenLM's programs are not on the PATH",
)
TYPES = {
    "probing": ["probing"],
    "trie": ["trie"],
    "quantised": ["-q", "8", "-b", "7", "trie"],
    "array": ["-a", "22", "trie"],
    "quantised_array": ["-q", "10", "-a", "255", "trie"],
    "rest": ["-r", "1.arpa 2.arpa 3.arpa 4.arpa", "probing"],
}


@pytest.fixture(scope="module")
def folder(shared, tmp_path_factory):
    pytest.importorskip("kenlm")
    folder = tmp_path_factory.mktemp("books")
    text = gzip.decompress((shared / "data/corpora/books.train.txt.gz").read_bytes())
    for n in range(1, 6):
        command = ["lmplz", "-o", str(n), "-S", "300M", "-T", ".", "--arpa", f"{n}.arpa"]
        subprocess.run(command, input=text, cwd=folder, check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("name", TYPES)
def test_every_token_has_kenlms_score_length_and_flag(shared, folder, name):
    binary, store = folder / f"{name}.bin", folder / f"{name}.duckdb"
    command = ["build_binary", "-S", "300M", *TYPES[name], "5.arpa", binary]
    subprocess.run(command, cwd=folder, check=True)
    with lmdb_sql.connect(store) as opened:
        opened.import_arpa(binary)
    lines = gzip.decompress((shared / "data/corpora/books.test.txt.gz").read_bytes()).splitlines()

    def tokens(model):
        return np.array([token for line in lines for token in model.full_scores(line)])

    expected = tokens(pytest.importorskip("kenlm").Model(str(binary)))
    for file in (binary, store):
        assert abs(tokens(lmdb_sql.kenlm.Model(file)) - expected).max() < 1e-5
