"""pyctcdecode, with `lmdb_sql.kenlm` in the place of `kenlm`."""

import json
import math
import multiprocessing
import shutil
from string import ascii_lowercase

import numpy as np
import pytest
from pyctcdecode import BeamSearchDecoderCTC, build_ctcdecoder
from pytest import approx

from lmdb_sql import kenlm

LABELS = [" ", *ascii_lowercase, "'"]
SPOKEN = (
    "i have a good deal of will you remember and what i have set my mind upon no doubt i shall "
    "some day achieve"
)


@pytest.fixture(scope="module")
def logits(shared):
    return np.array(json.loads((shared / "data/nbest/libri_logits.json").read_text()))


@pytest.fixture(scope="module")
def model(books):
    return kenlm.Model(books)


@pytest.fixture(scope="module")
def decoder(books, model):
    return build_ctcdecoder(LABELS, books, model.vocabulary, alpha=0.5, beta=1.5)


def test_a_beam_has_the_score_of_its_sentence(decoder, model, logits):
    text, _, _, acoustic, combined = decoder.decode_beams(logits)[0]
    assert text == SPOKEN
    assert combined - acoustic == approx(
        0.5 * math.log(10) * model.score(text) + 1.5 * len(text.split())
    )


def test_a_batch_in_forked_workers(decoder, logits):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        found = decoder.decode_batch(pool, [logits, logits[:150]])
    assert found == [SPOKEN, decoder.decode(logits[:150])]


def test_the_model_overrules_the_sounds(shared):
    # `bunny` sounds a little likelier than `bugs`, but the model gives it 1e-10 after <s>.
    labels = ["▁bugs", "▁bunny", ""]
    logits = np.log([[0.39, 0.6, 0.01], [0.01, 0.01, 0.98], [0.01, 0.98, 0.01]])
    arpa = str(shared / "data/arpa/pyctcdecode_bugs_bunny.arpa")
    assert build_ctcdecoder(labels).decode(logits) == "bunny bunny"
    assert build_ctcdecoder(labels, arpa).decode(logits) == "bugs bunny"


def test_a_decoder_is_saved_with_a_store_named_bin(books, model, logits, tmp_path):
    store = shutil.copy(books.removesuffix("#books"), tmp_path / "books.bin")
    (saved := tmp_path / "saved").mkdir()
    build_ctcdecoder(LABELS, str(store), model.vocabulary).save_to_dir(str(saved))
    assert BeamSearchDecoderCTC.load_from_dir(str(saved)).decode(logits) == SPOKEN
