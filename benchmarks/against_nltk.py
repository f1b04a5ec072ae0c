"""A trigram model beside `nltk.lm`.

Its Kneser-Ney is another estimator, which does not sum to 1, so the answers are compared under
maximum likelihood, where they must be equal.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from measuring import agree, medians, row, seconds_of

import lmdb_sql


def compare(text: Path) -> None:
    sentences = [line.split() for line in text.read_text(encoding="utf-8").split("\n") if line]
    trigrams = [words[:3] for words in sentences if len(words) > 3][:: len(sentences) // 100 + 1]
    with lmdb_sql.connect() as store:
        building = seconds_of(
            lambda: (store.import_files(text, tokenizer="whitespace"), store.train())
        )
        model, counted = store.model(), store.train(model="mle", smoothing="mle")
        [one] = medians(trigrams, lambda words: model.prob(words[2], " ".join(words[:2])))
        theirs: list[Any] = [None, None]
        if find_spec("nltk"):
            from nltk.lm import MLE, KneserNeyInterpolated
            from nltk.lm.preprocessing import padded_everygram_pipeline

            peer = KneserNeyInterpolated(3)
            theirs[0] = seconds_of(lambda: peer.fit(*padded_everygram_pipeline(3, sentences)))
            [theirs[1]] = medians(trigrams[:20], lambda words: peer.score(words[2], words[:2]))
            plain = MLE(3, vocabulary=peer.vocab, counter=peer.counts)
            for *context, word in trigrams:
                found = counted.prob(word, " ".join(context)) or 0
                agree(f"{word!r} after {context}", found, plain.score(word, context), 1e-9)
    row("A trigram model of the scored text", building, "NLTK", theirs[0])
    row("One `prob` from it", one, "NLTK", theirs[1])
