"""Paired comparisons of models."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from tenfold.core.measures import Measure
from tenfold.core.multiplicity import LEVEL, holm
from tenfold.evaluation.records import UNCLEAR, Comparison


class PairedTest(NamedTuple):
    difference: float | None
    low: float | None
    high: float | None
    p: float


def corrected_t_test(differences: np.ndarray, test_per_training_row: float) -> PairedTest:
    """Nadeau and Bengio's (2003) test on per-fold differences, which share training rows."""
    known = differences[~np.isnan(differences)]
    if len(known) < 2:
        return PairedTest(None, None, None, 1.0)
    mean, freedom = float(known.mean()), len(known) - 1
    error = float(known.var(ddof=1) * (1 / len(known) + test_per_training_row)) ** 0.5
    p = 1.0 if abs(mean) < 1e-12 else 2 * stdtr(freedom, -abs(mean) / max(error, 1e-300))
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return PairedTest(mean, mean - margin, mean + margin, float(p))


def compare(
    by_fold: Mapping[str, np.ndarray], measure: Measure, test_per_training_row: float
) -> list[Comparison]:
    """Every pair of models; a difference is the first's score less the second's."""
    pairs = list(combinations(by_fold, 2))
    tests = [corrected_t_test(by_fold[a] - by_fold[b], test_per_training_row) for a, b in pairs]
    comparisons = []
    for (a, b), test, adjusted in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
        verdict = UNCLEAR
        if adjusted < LEVEL and test.difference is not None:
            verdict = "better" if measure.better(test.difference, than=0) else "worse"
        comparisons.append(Comparison(a, b, measure.name, *test, adjusted, verdict))
    return comparisons
