"""How many sentences of a book come back exactly from their tokens, for us and for sacremoses.

python benchmarks/rejoining.py BOOK [OTHER_BOOK]. Both learn from the other book, if there is one.
"""

import sys

from sacremoses import MosesDetokenizer, MosesDetruecaser, MosesTokenizer, MosesTruecaser

import lmdb_sql

SENTENCES = """
select _lmdb.as_text(string_agg(form, '' order by position)) from _lmdb.written('_lmdb.tokens')
where form_id is not null group by sentence_id order by sentence_id
"""


def sentences_and_model(book: str) -> tuple[list[str], lmdb_sql.LoadedModel]:
    with lmdb_sql.connect() as store:
        store.import_files(book)
        sentences = store.sql(SENTENCES)[0].to_pylist()
        return [" ".join(sentence.split()) for sentence in sentences], store.train().load()


def main(book: str, other: str | None = None) -> None:
    sentences, model = sentences_and_model(book)
    lessons, model = sentences_and_model(other) if other else (sentences, model)
    ours = [" ".join(map(model.detokenize, model.tokenize(one))) for one in sentences]

    split, join = MosesTokenizer().tokenize, MosesDetokenizer().detokenize
    truecaser, capitalise = MosesTruecaser(), MosesDetruecaser().detruecase
    truecaser.train([split(sentence) for sentence in lessons])
    lowered = (" ".join(split(sentence)).lower() for sentence in sentences)
    theirs = [join(capitalise(truecaser.truecase(line, return_str=True))) for line in lowered]
    for name, found in [("lmdb-sql", ours), ("sacremoses", theirs)]:
        exact = sum(one == sentence for one, sentence in zip(found, sentences, strict=True))
        print(f"{name}: {exact:,} of {len(sentences):,} ({exact / len(sentences):.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
