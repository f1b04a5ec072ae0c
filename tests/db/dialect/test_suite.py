import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_sqlalchemys_own_dialect_suite_passes():
    # The suite's hooks and the names of its tests change between versions.
    pytest.importorskip("sqlalchemy", minversion="2.1")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short"],
        cwd=Path(__file__).parent / "suite",
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    # A slip in the requirements would skip tests rather than fail them.
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) > 1000
