"""LMDB_SQL_OPERATIONS is the length of the run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and copies the file in mid-write")
@pytest.mark.slow
def test_every_write_that_reported_success_is_kept(tmp_path):
    operations = os.environ.get("LMDB_SQL_OPERATIONS", "40")
    command = [sys.executable, Path(__file__).with_name("stress.py"), tmp_path, operations, "1"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["lost"] == []
    assert {"fork: saved", "spawn: saved", "kill: writing", "copies", "backs_up"} <= set(report)
    assert [file.name for file in tmp_path.iterdir()] == ["store.duckdb"]
