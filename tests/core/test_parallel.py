"""The default number of threads and workers is that of the cores which the process may use."""

import os
import subprocess
import sys

import pytest

from lmdb_sql.core import parallel

VERSION_1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/a1\n0::/\n"


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        (None, {}, 16),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 16),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "6400000 100000\n"}, 16),
        ("0::/a/b\n", {"a/cpu.max": "200000 50000\n", "a/b/cpu.max": "800000 100000\n"}, 4),
        ("0::/a\n", {"other/cpu.max": "100000 100000\n"}, 16),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        (VERSION_1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
    ],
)
def test_a_containers_quota_limits_the_cores(monkeypatch, write, tmp_path, own, files, cores):
    for name, content in files.items():
        write(f"cgroup/{name}", content)
    if own:
        write("own", own)
    monkeypatch.setattr(parallel, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(parallel, "_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(16)), raising=False)
    assert parallel.usable_cores() == cores


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
@pytest.mark.slow
def test_a_process_that_is_held_to_one_core_has_one_thread():
    program = """if True:
        import os, lmdb_sql
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        with lmdb_sql.connect() as store, store.engine.connect() as connection:
            print(connection.exec_driver_sql("select current_setting('threads')").scalar())
    """
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
