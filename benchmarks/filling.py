"""`fill` by a loaded model, beside scoring the text with every word by KenLM."""

import random

from building import Setup
from measuring import agree, medians, row

import lmdb_sql

_EXAMPLE = "he stood on the ___ of the ship"


def fill(setup: Setup) -> None:
    import kenlm

    model, peer = lmdb_sql.load(setup.store), kenlm.Model(str(setup.kenlm_model))
    words = [word for word, _ in model.fill("___ a", 10**8)]
    rng, texts = random.Random(0), []
    lines = [line.split() for line in setup.test.read_text(encoding="utf-8").split("\n")]
    for tokens in rng.sample([one for one in lines if len(one) > 1 and "_" not in one], 15):
        tokens[rng.randrange(len(tokens) - 1)] = "___"
        texts.append(" ".join(tokens))

    def by_kenlm(text: str) -> float:
        (before, after), score = text.split("___"), peer.score
        return float(max([score(before + word + after) for word in words]))

    for text in [_EXAMPLE, *texts[:2]]:
        best = peer.score(text.replace("___", model.fill(text)[0].word))
        agree(f"the best filling of {text!r}", best, by_kenlm(text), 1e-3)
    for measure, asked in {
        "`fill`, loaded": texts,
        f"The same, of `{_EXAMPLE}`": [_EXAMPLE] * 7,
    }.items():
        mine, theirs = medians(asked, model.fill, by_kenlm)
        row(measure, mine, "KenLM with every word", theirs)
