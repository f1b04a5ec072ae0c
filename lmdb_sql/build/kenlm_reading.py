"""Imports a KenLM binary file as a model."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lmdb_sql.build.arpa_reading import report_words, store_imported
from lmdb_sql.build.kenlm_ngrams import Order, orders_of
from lmdb_sql.build.storing import claim_name
from lmdb_sql.core.constants import IMPOSSIBLE
from lmdb_sql.core.errors import InputError, UsageError
from lmdb_sql.core.reporting import Progress, part_of
from lmdb_sql.core.templates import ngram_key, render
from lmdb_sql.core.tokenizers import Tokenizer
from lmdb_sql.db.session import Session
from lmdb_sql.files.streams import shown
from lmdb_sql.query.kenlm_file import KenlmFile
from lmdb_sql.query.kenlm_layouts import SIGN
from lmdb_sql.query.kenlm_trie import LARGEST_WEIGHT
from lmdb_sql.text.arrow import in_tasks


def import_kenlm(
    session: Session,
    file: str,
    name: str,
    tokenizer: Tokenizer,
    encoding: str,
    may_replace: bool,
    progress: Progress,
) -> None:
    claim_name(session, name, may_replace)
    binary = KenlmFile(Path(file))
    is_used = _used_words(binary)
    words = pa.array(_decoded(binary, encoding), pa.string())
    orders = orders_of(binary, is_used, session.setting("threads"), part_of(progress, 0, 0.8))
    unigrams = pa.table({"word_id": words, **_numbers(binary, next(orders))})
    _hold(session, "parsed_1", unigrams.filter(is_used))
    session.run(render("build/arpa/vocabulary.sql"))
    listed = session.arrow("select file_word from model_words order by word_id")["file_word"]
    ids = {word: word_id for word_id, word in enumerate(listed.to_pylist(), 1)}
    new_ids = np.array([ids[word] for word in words.to_pylist()], np.int32)
    for n, order in enumerate(orders, 2):
        columns = {key: new_ids[one] for key, one in zip(ngram_key(n), order.words, strict=True)}
        _hold(session, f"parsed_{n}", pa.table(columns | _numbers(binary, order)))
    report_words(session, shown(file), tokenizer)
    store_imported(session, file, name, tokenizer, len(binary.counts), progress)


def _hold(session: Session, name: str, table: pa.Table) -> None:
    with session.holding("_lm_fields", in_tasks(table)):
        session.add_to(name, "from _lm_fields")


def _used_words(file: KenlmFile) -> Any:
    """Marks the ids that a look-up can find. Recipes for wav2vec2 give </s> a second one."""
    spellings = file.spellings
    found = file.ids_of(spellings)
    if any(word != spellings[word_id] for word, word_id in zip(spellings, found, strict=True)):
        raise file.damaged("a word does not match its hash")
    return np.array(found) == np.arange(len(found))


def _decoded(file: KenlmFile, encoding: str) -> list[str]:
    try:
        words = [word.decode(encoding) for word in file.spellings]
    except LookupError:
        raise UsageError(f"There is no text encoding {encoding!r}.") from None
    except UnicodeError as error:
        raise InputError(
            f"{file.path} has a word that is not {encoding} ({error}). Give its `encoding=`."
        ) from None
    if len(set(words)) < len(set(file.spellings)):
        raise InputError(f"Two words of {file.path} are the same in {encoding}. Check `encoding=`.")
    return words


def _numbers(file: KenlmFile, order: Order) -> dict[str, Any]:
    probs, backoffs = (order.probs | SIGN).view(np.float32), order.backoffs.view(np.float32)
    if np.isnan(probs).any() or not (backoffs < LARGEST_WEIGHT).all():
        raise file.damaged(f"a {len(order.words)}-gram has no usable number")
    return {
        "log10_prob": np.maximum(probs, IMPOSSIBLE, dtype=np.float64),
        "log10_backoff": np.maximum(backoffs, IMPOSSIBLE, dtype=np.float64),
    }
