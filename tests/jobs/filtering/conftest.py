import pyarrow as pa
import pytest
from helpers import random_corpus


def fill(store):
    for name, seed in [("main", 1), ("other", 2)]:
        texts = [" ".join(words) for words in random_corpus(seed)]
        kinds = ["a" if len(text) > 15 else "b=c" for text in texts]
        store.import_table(pa.table({"text": texts, "kind": kinds}), corpus=name)
        store.train(name, order=2, max_vocab=20)
    store.train("main", model="kinds", by="kind", order=2)


@pytest.fixture
def file(made_once, path):
    return made_once(path, fill)


@pytest.fixture
def run(cli, file, tmp_path):
    def filtered(*arguments, status=0, output="out", model="main", threads=1):
        given = "--output", tmp_path / output, "--threads", threads, "--format", "json"
        return cli(
            "filter", file, *arguments, *given, *["--model", model] * bool(model), status=status
        )

    return filtered
