"""Builds a wheel, installs it outside the checkout, and runs each `sh`, `python` and `sql` block.

The README runs first. Each page of docs/ then starts from a copy of the files that it left.
In the README, a `text` block right after an example must be what that example prints.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"^```(sh|python|sql)\n(.*?)^```(?:\s*^```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE
)
BARE_CLIENT = """
import duckdb, sys
connection = duckdb.connect("books.duckdb", read_only=True)
for statement in connection.extract_statements(sys.argv[1]):
    connection.execute(statement).fetchall()
"""


def install(folder: Path) -> Path:
    """Through an sdist, so that a file missing from either archive shows."""
    quietly = {"check": True, "stdout": subprocess.DEVNULL}
    uv, programs = [sys.executable, "-m", "uv", "--quiet"], folder / "venv/bin"
    subprocess.run([*uv, "build", "--out-dir", folder, ROOT], **quietly)
    venv.create(programs.parent)
    [wheel] = folder.glob("*.whl")
    wanted = [f"{wheel}[plot]", "datasets", "pandas"]
    subprocess.run([*uv, "pip", "install", "-p", programs / "python", *wanted], **quietly)
    return programs


def lines_of(output: str) -> list[str]:
    return [line.rstrip() for line in output.splitlines()]


def run_page(page: Path, folder: Path, programs: Path, *, checks_output: bool = False) -> None:
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"HF_DATASETS_CACHE": str(folder / ".cache"), "HF_HUB_OFFLINE": "1"}
    interpreters = {
        "sh": ["bash", "-euo", "pipefail", "-c"],
        "python": [str(programs / "python"), "-c"],
        "sql": [str(programs / "python"), "-c", BARE_CLIENT],
    }
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for language, code, shown in blocks:
        command = [*interpreters[language], code]
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True
        )
        if result.returncode:
            sys.exit(f"An example of {page.name} failed:\n{code}\n{result.stderr}")
        if checks_output and shown and lines_of(result.stdout) != lines_of(shown):
            sys.exit(f"{page.name} shows:\n{shown}\nBut its example printed:\n{result.stdout}")
    print(f"{page.name}: {len(blocks)} examples ran")


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        programs = install(Path(name))
        start = Path(name) / "README"
        start.mkdir()
        shutil.copy(data / "prose/melville-moby_dick.txt", start / "moby_dick.txt")
        shutil.copy(data / "prose/carroll-alice.txt", start / "alice.txt")
        for lists in ("atis.train.json", "atis.test.json"):
            shutil.copy(data / "nbest" / lists, start)
        speeches = gzip.decompress((data / "prose/inaugural.jsonl.gz").read_bytes())
        (start / "speeches.jsonl").write_bytes(speeches)
        run_page(ROOT / "README.md", start, programs, checks_output=True)
        for page in sorted(ROOT.glob("docs/*.md")):
            run_page(page, Path(shutil.copytree(start, Path(name) / page.stem)), programs)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
