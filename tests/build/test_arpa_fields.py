import random

import pytest

from lmdb_sql.build.arpa_fields import fields_of
from lmdb_sql.build.arpa_sections import SectionLines

NUMBERS = ["-1.5", "-.25", "0", "+1", "-5E-01", "-99", "-inf", "7"]
WORDS = ["a", "7", '"', "'a", "a,b", "\\", "NULL", "nan", "é", "a\u00a0b", "\x0b", "\ufeff"]


def read_by_splitting(n, line):
    prob, *rest = (field for field in line.replace("\t", " ").split(" ") if field)
    return [1 + len(rest), float(prob), *rest[:n], float(rest[n]) if rest[n:] else 0]


@pytest.mark.parametrize("n", [1, 2, 3])
def test_uniform_and_ragged_lines_give_the_same_fields(n):
    rng = random.Random(n)
    for _ in range(300):
        gaps = rng.choice([["\t"], [" ", "\t"], ["  "], [" ", "\t "]])
        weights, blanks = rng.choice([[0], [1], [0, 1]]), rng.choice([0, 0, 0.3])
        lines = []
        for _ in range(rng.randint(1, 4)):
            fields = [rng.choice(NUMBERS), *rng.choices(WORDS, k=n)]
            fields += rng.choices(NUMBERS, k=rng.choice(weights))
            lines.append("" if rng.random() < blanks else rng.choice(gaps).join(fields))
        text = "\n".join(lines) + rng.choice(["", "\n"])

        found = fields_of(n, [SectionLines(n, 10, text)], None).to_pylist()

        assert [list(row.values()) for row in found] == [
            [number, *read_by_splitting(n, line)] for number, line in enumerate(lines, 10) if line
        ], text
