"""Each measure with its 95% interval. docs/evaluation.md gives the method and its coverage.

A measure's error is, to first order, a sum of one term per row: its influence. Adding these up
within groups, and squaring, gives a variance that respects groups and needs no resampling.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from tenfold.core.measures import Measure, Measured
from tenfold.core.predictions import Predictions


class Spread(NamedTuple):
    """What an interval is made from."""

    value: float
    variance: float
    units: float  # the independent rows or groups among those counted
    rows: float
    quantile: float


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    by_fold: np.ndarray  # over all repeats
    method: str

    @property
    def sd(self) -> float | None:
        known = self.by_fold[~np.isnan(self.by_fold)]
        return float(known.std(ddof=1)) if len(known) > 1 else None

    @property
    def reported(self) -> tuple[float | None, float | None, float | None, str]:
        """The value, the interval and its method, as tables hold them."""
        value, low, high = (None if np.isnan(each) else float(each) for each in self[:3])
        return value, low, high, self.method


def estimate(measure: Measure, repeats: Sequence[Predictions]) -> Estimate:
    """Repeats reuse the same rows, so they steady the value but do not narrow its interval."""
    first = repeats[0]
    grouped, folds = first.groups is not None, len(first.fold_slices)
    method = "log-scale normal" if measure.range == "loss" else "Wilson"
    method += ", cluster-robust" if grouped else ""
    method += ", Nadeau-Bengio corrected" if folds > 1 else ""
    by_fold, found = [], []
    for each in repeats:
        measured = measure.of(each)
        by_fold.append(measured.by_fold)
        if not np.isnan(measured.value):
            found.append(
                (measured.value, *_variance(measured, each.groups), measured.counted.sum())
            )
    if not found:
        return Estimate(np.nan, np.nan, np.nan, np.concatenate(by_fold), method)
    value, variance, units, rows = np.mean(found, axis=0)
    quantile = stdtrit(max(units - 1, 1), 0.975) if grouped else ndtri(0.975)
    if folds > 1:  # the folds' models share training rows
        quantile *= (1 + folds * len(first.rows) / first.training_rows) ** 0.5
    spread = Spread(value, variance if variance > 1e-24 else 0, units, rows, quantile)
    return Estimate(value, *_bounds(measure, spread, first), np.concatenate(by_fold), method)


def _bounds(measure: Measure, spread: Spread, each: Predictions) -> tuple[float, float]:
    if measure.range == "share":
        return _rate_bounds(spread)
    if measure.range == "mean over classes":
        return _class_mean_bounds(spread, int(np.count_nonzero(np.bincount(each.truth))))
    dearest = each.costs.max() if measure.needs == "costs" and each.costs is not None else 1
    return _loss_bounds(spread, dearest)


def _variance(measured: Measured, groups: np.ndarray | None) -> tuple[float, int]:
    """The variance, and the number of independent units behind it."""
    if groups is None:
        return float(np.square(measured.influence).sum()), int(measured.counted.sum())
    units = int(np.count_nonzero(np.bincount(groups, measured.counted)))
    variance = np.square(np.bincount(groups, measured.influence)).sum()
    return float(variance * units / max(units - 1, 1)), units


def _rate_bounds(spread: Spread) -> tuple[float, float]:
    value, variance, units, rows, quantile = spread
    return _wilson(
        value, min(value * (1 - value) / variance, rows) if variance else units, quantile
    )


def _class_mean_bounds(spread: Spread, classes: int) -> tuple[float, float]:
    value, variance, units, _, quantile = spread
    if variance:
        return _wilson(value, value * (1 - value) / variance, quantile)
    if 0 < value < 1 and units > 1:  # one answer for every row, whose score is no estimate
        return value, value
    return _wilson(value, units * classes, quantile)


def _loss_bounds(spread: Spread, worst: float) -> tuple[float, float]:
    value, variance, units, _, quantile = spread
    if not value:
        return 0, worst * _wilson(0, units, quantile)[1]
    factor = np.exp(min(quantile * variance**0.5 / value, 50))
    return value / factor, value * factor


def _wilson(value: float, size: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / size
    centre = (value + pull / 2) / (1 + pull)
    half = (pull * value * (1 - value) + pull**2 / 4) ** 0.5 / (1 + pull)
    return min(max(centre - half, 0), value), max(min(centre + half, 1), value)
