"""Small KenLM binary files, and what KenLM and datatrove made of them. See their `make.py`."""

import gzip
import json
from pathlib import Path

FOLDER = Path(__file__).parent / "recorded/binaries"
RECORDED = json.loads((FOLDER / "recorded.json").read_text())
FORWARDING = Path(__file__).parents[1] / "forwarding"


def content_of(name):
    return gzip.decompress((FOLDER / f"{name}.bin.gz").read_bytes())


def unpacked(name, folder):
    file = folder / f"{name}.bin"
    file.write_bytes(content_of(name))
    return file
