"""pyctcdecode, unchanged, on KenLM's binary files and through the forwarding package."""

import json
import os
import subprocess
import sys

import pytest
from kenlm_binaries import FORWARDING
from pytest import approx

PROGRAM = """
import json, string, sys
import kenlm, numpy, pyctcdecode

assert kenlm.Model.__module__ == "lmdb_sql.kenlm"
decoder = pyctcdecode.build_ctcdecoder([" ", *string.ascii_lowercase, "'"], sys.argv[1])
beams = decoder.decode_beams(numpy.array(json.load(open(sys.argv[2]))))
print(json.dumps({beam[0]: beam[4] for beam in beams}))
"""
SPOKEN = (
    "i have a good deal of will you remember and what i have set my mind upon no doubt i shall "
    "some day achieve"
)


# The scores of the two beams that the same program gives with KenLM 0.3.0.
@pytest.mark.parametrize(
    ("name", "first", "second"),
    [("probing.bin", -40.046106, -46.916761), ("trie_q8.bin", -40.036715, -46.904713)],
)
def test_the_beams_are_those_with_kenlm(shared, name, first, second):
    files = shared / "data/kenlm" / name, shared / "data/nbest/libri_logits.json"
    paths = [str(FORWARDING), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM, *files], env=environment)
    expected = {SPOKEN: first, SPOKEN.replace(" set ", " sent "): second}
    assert json.loads(output) == approx(expected, abs=1e-4)
