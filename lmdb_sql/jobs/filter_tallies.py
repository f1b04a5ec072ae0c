"""Counts a filter's rows for its summary, and finds a cut-off in bounded memory."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lmdb_sql.jobs.filter_rules import SCORE_OF, Limit, Rules

# A unit of the distribution is one of log10 of the perplexity, or one of `log10_ratio`.
_BINS_PER_UNIT = 40
_PASSED = "passed"
_DIGITS = 5

Tally = dict[str, Counter[str]]
"""`rows` and `words` by reason; and the `kept` and `rejected` rows in each bin."""


def new_tally() -> Tally:
    return {name: Counter() for name in ("rows", "words", "kept", "rejected")}


def count(tally: Tally, rules: Rules, scores: pa.Table, reasons: pa.Array) -> None:
    named, words = reasons.fill_null(_PASSED).to_numpy(False), scores["words"].to_numpy()
    for reason in [*rules.names, _PASSED]:
        tally["rows"][reason] += int((named == reason).sum())
        tally["words"][reason] += int(words[named == reason].sum())
    if rules.scorer.model:
        values = scores[SCORE_OF[rules.ranking]].to_numpy()
        bins = np.floor((values if rules.scorer.against else np.log10(values)) * _BINS_PER_UNIT)
        for name, is_in in [("kept", named == _PASSED), ("rejected", named != _PASSED)]:
            tally[name].update(map(str, bins[is_in & np.isfinite(bins)].astype(int).tolist()))


def funnel(rules: Rules, tally: Tally) -> pa.Table:
    """A row for each rule, with what came to it and what passed it."""
    left, found = {unit: tally[unit].total() for unit in ("rows", "words")}, []
    for rule in rules.names:
        row: dict[str, Any] = {"rule": rule}
        for unit, before in left.items():
            left[unit] = before - tally[unit][rule]
            row |= {f"{unit}_in": before, f"{unit}_out": left[unit]}
        found.append(row)
    return pa.Table.from_pylist(found)


def distribution(rules: Rules, tally: Tally) -> pa.Table:
    bins = sorted(map(int, tally["kept"].keys() | tally["rejected"].keys()))
    ends = {"low": np.array(bins) / _BINS_PER_UNIT, "high": (np.array(bins) + 1) / _BINS_PER_UNIT}
    columns = {name: end if rules.scorer.against else 10**end for name, end in ends.items()}
    for name in ("kept", "rejected"):
        columns[name] = np.array([tally[name][str(one)] for one in bins], np.int64)
    return pa.table(columns)


def cut_off(rules: Rules, tables: Iterable[pa.Table], percent: float) -> Limit:
    """The limit that the best share of the ranked rows meets; in a group, of each label's rows.

    Scores are rounded outwards to five digits, so few of them differ, and the limit can be typed.
    """
    sign, seen = -1 if rules.scorer.against else 1, defaultdict[Any, Counter[float]](Counter)
    for table in tables:
        ranked = table.filter(pc.field(SCORE_OF[rules.ranking]).is_valid())
        rounded = _rounded_up(sign * ranked[SCORE_OF[rules.ranking]].to_numpy())
        for label, value in zip(ranked["label"].to_pylist(), rounded.tolist(), strict=True):
            seen[label][value] += 1
    limits = {label: sign * _quantile(values, percent) for label, values in sorted(seen.items())}
    return limits if rules.scorer.by else limits.get(None, sign * math.inf)


def _rounded_up(values: Any) -> Any:
    with np.errstate(all="ignore"):
        step = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - _DIGITS)
        return np.where(np.isfinite(values) & (values != 0), np.ceil(values / step) * step, values)


def _quantile(counts: Counter[float], percent: float) -> float:
    values = sorted(counts)
    totals = np.cumsum([counts[value] for value in values])
    return float(f"{values[totals.searchsorted(totals[-1] * percent / 100)]:.{_DIGITS}g}")
