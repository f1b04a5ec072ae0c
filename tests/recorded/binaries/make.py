"""Writes the files of this folder. It needs KenLM 0.3.0 (programs and module) and datatrove."""

import gzip
import json
import re
import subprocess
import tempfile
from pathlib import Path

import kenlm
import sentencepiece
from datatrove.utils.perplexity import KenlmModel

HERE = Path(__file__).parent
TRAIN = (HERE.parent / "train.txt").read_text("utf-8").splitlines()
ASKED = [*(HERE.parent / "test.txt").read_text("utf-8").splitlines()[:6], *TRAIN[:8], ""]
DOCUMENTS = [
    "Importing MORE text, and training again.\nAn append reads 12,345.6 tokens!",
    "  The café’s “corpus” — has 3.14 or ٣٤ names… (ÉLAN)\r\n\r\nunder\tany name？ ",
    "A line\x85with\x1fcontrols\x1eand\x0cbreaks, «<s>» and </s>．【１０％】",
    "模型 and İstanbul ΟΔΟΣ",
    "the corpus",
    "",
]


def estimated(lines, order):
    command = ["lmplz", "-o", str(order), "-S", "100M", "--discount_fallback"]
    text = "\n".join(lines) + "\n"
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def edited(arpa, change):
    """`change` maps an order and its lines to the new lines."""
    sections = re.findall(r"-grams:\n(.*?)\n\n", arpa, re.DOTALL)
    orders = {n: change(n, text.split("\n")) for n, text in enumerate(sections, 1)}
    counts = "".join(f"ngram {n}={len(lines)}\n" for n, lines in orders.items())
    body = "".join(f"\n\\{n}-grams:\n" + "\n".join(lines) + "\n" for n, lines in orders.items())
    return f"\\data\\\n{counts}{body}\n\\end\\\n"


def with_gaps(n, lines):
    """Drops <unk>, and the 2-grams and 3-grams that end a sentence, which are only suffixes."""
    return [line for line in lines if "<unk>" not in line and (n in (1, 4) or "</s>" not in line)]


def with_second_end(n, lines):
    """The patch of recipes for wav2vec2."""
    return [*lines[:2], lines[1].replace("<s>", "</s>"), *lines[2:]] if n == 1 else lines


def build(folder, name, arpa, *flags):
    (folder / "model.arpa").write_text(arpa, "utf-8")
    binary = folder / f"{name}.bin"
    subprocess.run(["build_binary", "-S", "50M", *flags, folder / "model.arpa", binary], check=True)
    (HERE / f"{name}.bin.gz").write_bytes(gzip.compress(binary.read_bytes(), mtime=0))
    return kenlm.Model(str(binary))


def main(folder):
    source, lower = estimated(TRAIN[:25], 4), [folder / f"{n}.arpa" for n in (1, 2, 3)]
    (HERE / "source.arpa.gz").write_bytes(gzip.compress(source.encode(), mtime=0))
    for n, file in enumerate(lower, 1):
        file.write_text(estimated(TRAIN[:25], n), "utf-8")
    models = {
        "probing": [source],
        "rest": [source, "-p", "1.1", "-r", " ".join(map(str, lower))],
        "trie": [source, "trie"],
        "quantised": [source, "-q", "5", "-b", "3", "trie"],
        "array": [source, "-a", "255", "trie"],
        "quantised_array": [source, "-q", "6", "-a", "2", "trie"],
        "bigram_probing": [estimated(TRAIN[:25], 2)],
        "bigram_trie": [estimated(TRAIN[:25], 2), "-q", "4", "-a", "8", "trie"],
        "gaps_probing": [edited(source, with_gaps)],
        "gaps_trie": [edited(source, with_gaps), "trie"],
        "second_end_probing": [edited(source, with_second_end)],
        "second_end_trie": [edited(source, with_second_end), "trie"],
    }
    scores = {}
    for name, arguments in models.items():
        model = build(folder, name, *arguments)
        tokens = (token for line in ASKED for token in model.full_scores(line))
        scores[name] = [[round(score, 6), length, oov] for score, length, oov in tokens]

    peer = KenlmModel("", "")
    with (HERE / "pieces.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=map(peer.normalize, TRAIN),
            model_writer=file,
            vocab_size=150,
            normalization_rule_name="identity",
        )
    peer.tokenizer._model = sentencepiece.SentencePieceProcessor(str(HERE / "pieces.model"))
    pieces = [peer.tokenizer.tokenize(peer.normalize(line)) for line in TRAIN[:60]]
    peer._model = build(folder, "pieces", estimated(pieces, 3), "trie")
    perplexities = {document: peer.get_perplexity(document) for document in DOCUMENTS}
    recorded = {"asked": ASKED, "scores": scores, "datatrove": perplexities}
    (HERE / "recorded.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
