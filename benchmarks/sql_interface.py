"""Every documented view and macro, in a DuckDB client that has nothing of lmdb-sql.

To compare two releases, run `python sql_interface.py STORE TEXTS EARLIER_STORE` on stores that each
made from the same text, with a corpus and a model `main` of order 3 or more.
"""

import shutil
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pyarrow as pa
from building import Setup
from measuring import duration

import lmdb_sql

_COMMONEST = "order by count desc, context, word limit 10"
_SENTENCE = "'the white whale was seen again .'"
_QUERIES = [
    "from corpora",
    "select name, ngrams from models",
    "select sum(words) from documents",
    "select count(*) from tokens where word = 'white'",
    "from sentences where sentence_id = 1000",
    "select max(length(text)) from sentences",
    "from vocabulary order by count desc, word limit 10",
    f"from unigram_counts {_COMMONEST}",
    f"from bigram_counts where context = 'white' {_COMMONEST}",
    f"from bigram_counts {_COMMONEST}",
    f"from trigram_counts where context = 'the white' {_COMMONEST}",
    f"from ngram_counts('main', 3, context := 'the white') {_COMMONEST}",
    f"from trigram_counts {_COMMONEST}",
    "with first as (from documents where metadata->>'part' = '0')"
    f" from ngram_counts('parts', 3, slice := 'first') {_COMMONEST}",
    f"from ngram_counts('main', 4) {_COMMONEST}",
    "select sum(weight) from ngram_occurrences('main', 2) where is_words and word = 'whale'",
    "select count(*) from find('main', 'the white *')",
    "from next_unbounded('main', 'of the white')",
    "select first, second from collocations('main') limit 10",
    "from keywords('parts', 'main') limit 10",
    "from trend('parts', ['the white'], 'part')",
    "select count(*) from overlap('main', 'texts', 'text')",
    "select rescored(-1, -2, 3, 0.5, 0.25)",
    "from lm_main.ngrams where n = 3 and context = 'the white' order by word",
    f"select lm_main.tokenize({_SENTENCE})",
    "select lm_main.prob('whale', 'the white')",
    "from lm_main.next_words('the white')",
    "from lm_main.complete('the white wh')",
    "from lm_main.fill('he stood on the ___ of the ship')",
    f"select lm_main.score({_SENTENCE})",
    f"from lm_main.explain({_SENTENCE})",
    "select max(lm_main.prob('the', text)) from texts",
    "select min(lm_main.score(text)) from texts",
    "select min(log10_prob) from lm_main.score_table('texts', 'text')",
    "from lm_parts.labels",
    f"select lm_parts.classify({_SENTENCE})",
    "select count(label) from lm_parts.classify_table('texts', 'text')",
]
_TEXTS = """create temporary table texts as
select unnest(string_split(content, chr(10))[:5000]) as text from read_text($file)"""
_ENOUGH_SECONDS, _MOST_RUNS = 1, 7


def _timed(client: duckdb.DuckDBPyConnection, query: str) -> tuple[float, object]:
    """The median processor time, and the answer. A quick query is repeated."""
    times: list[float] = []
    while sum(times) < _ENOUGH_SECONDS and len(times) < _MOST_RUNS:
        started = time.process_time()
        answer = client.execute(query).fetchall()
        times.append(time.process_time() - started)
    return statistics.median(times), answer


def time_queries(store: Path, texts: Path, earlier: Path | None = None) -> None:
    """A query that a store cannot answer, as for want of a field or a group, shows its error."""
    with ExitStack() as stack:
        files = [store, earlier] if earlier else [store]
        clients = [stack.enter_context(duckdb.connect(file, read_only=True)) for file in files]
        for client in clients:
            client.execute(_TEXTS, {"file": str(texts)})
        for query in _QUERIES:
            cells, results = [], []
            for client in clients:
                try:
                    results.append(_timed(client, query))
                    cells.append(duration(results[-1][0]))
                except duckdb.Error as error:
                    cells.append(str(error).partition("\n")[0])
            if len(results) == 2:
                (seconds, answer), (seconds_before, answer_before) = results
                note = "" if answer == answer_before else ", with another answer"
                cells.append(f"{seconds / seconds_before:.2g}{note}")
            print(f"| `{query}` |", " | ".join([*cells, "", ""][:3]), "|", flush=True)


def time_views_and_macros(setup: Setup) -> None:
    """Adds a corpus with a field, and a group by that field, which some of the queries need."""
    file = Path(shutil.copy(setup.store, setup.folder / "sql.duckdb"))
    lines = setup.to_score.read_text(encoding="utf-8").splitlines()
    table = pa.table({"text": lines, "part": [at % 3 for at in range(len(lines))]})
    with lmdb_sql.connect(file) as store:
        store.import_table(table, corpus="parts", tokenizer="whitespace")
        store.train("parts", by="part", order=3)
    time_queries(file, setup.test)


if __name__ == "__main__":
    time_queries(*map(Path, sys.argv[1:]))
