"""`filter` and `import` find the same files in a folder."""

import os

import pytest
from sharding import shards


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda odd: odd.symlink_to("gone"), "is a broken link"),
        (lambda odd: odd.symlink_to(odd), "is a broken link"),
        (lambda odd: odd.symlink_to(os.devnull), "is a pipe, a socket or a device"),
        (os.mkfifo, "is a pipe, a socket or a device"),
    ],
)
def test_what_is_no_regular_file_is_named(cli, run, write, tmp_path, make, fault):
    folder, new = shards(write, 1), tmp_path / "new.duckdb"
    make(odd := folder / "1.jsonl")
    assert f"{odd} {fault}" in run(folder, "--max-oov", 1, status=1).stderr
    assert f"{odd} {fault}" in cli.error("import", new, folder)
    assert not (tmp_path / "out").exists()


def test_a_sound_link_is_read_and_a_hidden_one_is_left_out(run, write, tmp_path):
    folder = shards(write, 1)
    (folder / "1.jsonl").symlink_to(write("elsewhere.jsonl", '"w0"'))
    (folder / ".#0.jsonl").symlink_to("the lock of an editor")
    run(folder, "--max-oov", 1)
    assert sorted(os.listdir(tmp_path / "out")) == [".lmdb-sql", "0.jsonl", "1.jsonl"]
