import random

import pytest

from lmdb_sql.build.arpa_fields import fields_of
from lmdb_sql.build.arpa_sections import Lines

NUMBERS = ["-1.5", "-.25", "0", "+1", "-5E-01", "-99", "-inf", "7"]
WORDS = ["a", "7", '"', "'a", "a,b", "\\", "NULL", "nan", "é", "a\u00a0b", "\x0b", "\ufeff"]


def read_by_splitting(n, line):
    prob, *rest = (field for field in line.replace("\t", " ").split(" ") if field)
    return [1 + len(rest), float(prob), *rest[:n], float(rest[n]) if rest[n:] else 0]


@pytest.mark.parametrize("n", [1, 2, 3])
def test_uniform_and_ragged_lines_give_the_same_fields(n):
    dice = random.Random(n)
    for _ in range(300):
        gaps = dice.choice([["\t"], [" ", "\t"], ["  "], [" ", "\t "]])
        weights, blanks = dice.choice([[0], [1], [0, 1]]), dice.choice([0, 0, 0.3])
        lines = []
        for _ in range(dice.randint(1, 4)):
            fields = [dice.choice(NUMBERS), *dice.choices(WORDS, k=n)]
            fields += dice.choices(NUMBERS, k=dice.choice(weights))
            lines.append("" if dice.random() < blanks else dice.choice(gaps).join(fields))
        text = "\n".join(lines) + dice.choice(["", "\n"])

        found = fields_of(n, [Lines(n, 10, text)], None).to_pylist()

        assert [list(row.values()) for row in found] == [
            [number, *read_by_splitting(n, line)] for number, line in enumerate(lines, 10) if line
        ], text
