"""Paired comparisons of models, and the correction for making many tests."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import chdtrc, stdtr, stdtrit

from tenfold.core.measures import LOSSES
from tenfold.core.storage import Record

LEVEL = 0.05
UNCLEAR = "no clear difference"


def corrected_t_test(differences: np.ndarray, folds: int) -> Record:
    """Nadeau and Bengio's (2003) test on per-fold differences, which share training rows."""
    known = differences[~np.isnan(differences)]
    if len(known) < 2:
        return {"difference": None, "low": None, "high": None, "p": 1.0}
    mean, freedom = float(known.mean()), len(known) - 1
    error = float(known.var(ddof=1) * (1 / len(known) + 1 / (folds - 1))) ** 0.5
    p = 1.0 if abs(mean) < 1e-12 else 2 * stdtr(freedom, -abs(mean) / max(error, 1e-300))
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return {"difference": mean, "low": mean - margin, "high": mean + margin, "p": float(p)}


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def compare(by_fold: Mapping[str, np.ndarray], metric: str, folds: int) -> list[Record]:
    """Every pair of models; a difference is the first's score less the second's."""
    tests: list[Record] = [
        {"model": first, "other": second, "metric": metric}
        | corrected_t_test(by_fold[first] - by_fold[second], folds)
        for first, second in combinations(by_fold, 2)
    ]
    for test, adjusted in zip(tests, holm([test["p"] for test in tests]), strict=True):
        verdict = UNCLEAR
        if adjusted < LEVEL:
            verdict = "better" if (test["difference"] > 0) != (metric in LOSSES) else "worse"
        test.update(p_holm=adjusted, verdict=verdict)
    return tests


def judge_independencies(tests: Sequence[Record]) -> list[Record]:
    """Chi-square tests with their adjusted p-values, the most surprising first."""
    p_values = [float(chdtrc(test["df"], test["chi_square"])) for test in tests]
    judged = [
        test | {"p": p, "p_holm": adjusted, "rejected": adjusted < LEVEL}
        for test, p, adjusted in zip(tests, p_values, holm(p_values), strict=True)
    ]
    return sorted(judged, key=lambda test: (test["p"], -test["chi_square"] / test["df"]))
