"""The package that is called `kenlm`, and forwards to ours."""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from kenlm_binaries import FOLDER, FORWARDING, RECORDED, unpacked
from pytest import approx

SPAWNING = """
import multiprocessing, sys, kenlm

def score(text):
    return kenlm.Model(sys.argv[1]).score(text), kenlm.Model.__module__

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.apply(score, [""]))
"""
# Only the download is replaced, by the two local files.
DATATROVE = """
import json, sys
from datatrove.utils import perplexity

perplexity.cached_asset_path_or_download = lambda url: sys.argv[1 if url.endswith(".bin") else 2]
model = perplexity.KenlmModel("wikipedia", "en")
assert type(model.model).__module__ == "lmdb_sql.kenlm"
print(json.dumps({text: model.get_perplexity(text) for text in json.loads(sys.argv[3])}))
"""


def run(*arguments):
    environment = os.environ | {"PYTHONPATH": str(FORWARDING), "HF_HUB_OFFLINE": "1"}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_it_has_kenlms_name_and_says_that_it_is_not_kenlm():
    project = tomllib.loads((FORWARDING / "pyproject.toml").read_text())["project"]
    assert project["name"] == "kenlm"
    assert "not KenLM" in project["description"]
    # Without site-packages, lmdb-sql is missing.
    assert "lmdb-sql, which is not installed" in run("-SP", "-c", "import kenlm").stderr


@pytest.mark.slow
def test_a_spawned_worker_imports_it(tmp_path, write):
    result = run(write("program.py", SPAWNING), unpacked("probing", tmp_path))
    assert result.returncode == 0, result.stderr
    score, module = result.stdout.split()
    assert (float(score), module) == (
        approx(RECORDED["scores"]["probing"][-1][0]),
        "lmdb_sql.kenlm",
    )


@pytest.mark.slow
def test_datatrove_gives_what_it_gives_with_kenlm(tmp_path):
    if run("-c", "import datatrove, regex").returncode:
        pytest.skip("datatrove and regex are not installed")
    expected = RECORDED["datatrove"]
    files = unpacked("pieces", tmp_path), FOLDER / "pieces.model"
    result = run("-c", DATATROVE, *files, json.dumps([*expected]))
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == expected
