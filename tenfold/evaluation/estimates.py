"""Each measure with its 95% interval. docs/evaluation.md gives the method and its coverage.

A measure's error is, to first order, a sum of one term per row: its influence. Adding these up
within groups, and squaring, gives a variance that respects groups and needs no resampling.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from tenfold.core import measures
from tenfold.core.storage import Record
from tenfold.evaluation.predictions import Predictions

METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "auc", "brier", "log_loss")


class Reading(NamedTuple):
    """A measure on one repeat."""

    value: float
    by_fold: np.ndarray
    influence: np.ndarray
    counted: np.ndarray  # the rows that it rests on; for a mean over classes, the rarest class's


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

    def record(self) -> Record:
        known = self.by_fold[~np.isnan(self.by_fold)]
        sd = known.std(ddof=1) if len(known) > 1 else np.nan
        cells = {"value": self.value, "sd": sd, "low": self.low, "high": self.high}
        numbers = {key: None if np.isnan(cell) else float(cell) for key, cell in cells.items()}
        return numbers | {"interval": self.method}


def estimate(
    metric: str, repeats: Sequence[Predictions], costs: np.ndarray | None = None
) -> Estimate:
    read = partial(_read, metric, costs=costs)
    if metric in measures.LOSSES:
        worst = costs.max() if metric == "cost" and costs is not None else 1
        return _combine(repeats, read, "log-scale normal", partial(_loss_bounds, worst=worst))
    if metric == "accuracy":
        return _combine(repeats, read, "Wilson", _rate_bounds)
    classes = len(np.flatnonzero(np.bincount(repeats[0].truth)))
    return _combine(repeats, read, "Wilson", partial(_class_mean_bounds, classes=classes))


def class_estimates(label: int, repeats: Sequence[Predictions]) -> Iterator[tuple[str, Estimate]]:
    """The four rates of one class against the rest, over all rows together."""
    bases: dict[str, Callable[[Predictions], np.ndarray]] = {
        "sensitivity": lambda each: each.truth == label,
        "specificity": lambda each: each.truth != label,
        "ppv": lambda each: each.decisions == label,
        "npv": lambda each: each.decisions != label,
    }
    for name, base in bases.items():

        def read(each: Predictions, base: Callable = base) -> Reading:
            counted = base(each)
            right = counted & ((each.truth == label) == (each.decisions == label))
            value, influence = _ratio(right, counted)
            return Reading(value, np.zeros(0), influence, counted)

        yield name, _combine(repeats, read, "Wilson", _rate_bounds)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> tuple[float, np.ndarray]:
    """One sum over another, and each row's influence on it."""
    total = float(bottom.sum()) or np.nan
    value = top.sum() / total
    return value, (top - value * bottom) / total


def _read(metric: str, each: Predictions, costs: np.ndarray | None) -> Reading:
    if metric == "auc":
        return _read_auc(each)
    if metric in ("balanced_accuracy", "macro_f1"):
        return _read_class_mean(metric, each)
    if metric == "accuracy":
        scores = each.truth == each.decisions
    elif metric == "cost" and costs is not None:
        scores = costs[each.truth, each.decisions]
    else:
        by_row = measures.brier_rows if metric == "brier" else measures.log_loss_rows
        scores = by_row(each.truth, each.probabilities)
    by_fold = np.array([scores[fold].mean() for fold in each.fold_slices])
    everyone = np.ones(len(scores), bool)
    return Reading(by_fold.mean(), by_fold, _ratio(scores, everyone)[1], everyone)


def _read_class_mean(metric: str, each: Predictions) -> Reading:
    """The mean over folds if each holds every class, and otherwise over all rows together."""
    by_class = measures.OF_DECISIONS[metric]
    by_fold, together = by_class(each.confusions), by_class(each.confusions.sum(axis=0))
    labels = np.flatnonzero(~np.isnan(together))
    influence = np.zeros(len(each.truth))
    for label in labels:
        true, called = each.truth == label, each.decisions == label
        bottom = true if metric == "balanced_accuracy" else np.add(true, called, dtype=float) / 2
        influence += _ratio(true & called, bottom)[1] / len(labels)
    complete = each.confusions.sum(axis=2)[:, labels].all()
    value = float(measures.overall(by_fold if complete else [together]))
    return Reading(value, measures.known_mean(by_fold, -1), influence, _rarest(each))


def _read_auc(each: Predictions) -> Reading:
    """Rows are ranked within their fold, as each fold has its own model (DeLong et al. 1988)."""
    by_fold = np.full((len(each.fold_slices), each.classes), np.nan)
    influence = np.zeros(len(each.truth))
    for label in range(1, 2) if each.classes == 2 else range(each.classes):
        positive, scores = each.truth == label, each.probabilities[label]
        places = [measures.placements(scores[fold], positive[fold]) for fold in each.fold_slices]
        by_fold[:, label] = [fold.mean() for fold in places]
        place = np.concatenate(places)
        for side in (positive & ~np.isnan(place), ~positive & ~np.isnan(place)):
            if side.any():
                influence[side] += (place[side] - place[side].mean()) / side.sum()
    ranked = int((~np.isnan(by_fold)).any(axis=0).sum())
    if not ranked and len(by_fold) > 1:  # no fold holds two classes, as in leave-one-out
        return _read_auc(each.pooled())._replace(by_fold=by_fold[:, 0])
    value = float(measures.overall(by_fold))
    return Reading(
        value, measures.known_mean(by_fold, -1), influence / max(ranked, 1), _rarest(each)
    )


def _rarest(each: Predictions) -> np.ndarray:
    counts = np.bincount(each.truth)
    return each.truth == np.where(counts > 0, counts, np.inf).argmin()


def _combine(
    repeats: Sequence[Predictions],
    read: Callable[[Predictions], Reading],
    method: str,
    bounds: Callable[[Spread], tuple[float, float]],
) -> Estimate:
    """Repeats reuse the same rows, so they steady the value but do not narrow its interval."""
    grouped, folds = repeats[0].groups is not None, len(repeats[0].fold_slices)
    method += ", cluster-robust" * grouped + ", Nadeau-Bengio corrected" * (folds > 1)
    by_fold, found = [], []
    for each in repeats:
        reading = read(each)
        by_fold.append(reading.by_fold)
        if not np.isnan(reading.value):
            found.append((reading.value, *_variance(reading, each.groups), reading.counted.sum()))
    if not found:
        return Estimate(np.nan, np.nan, np.nan, np.concatenate(by_fold), method)
    value, variance, units, rows = np.mean(found, axis=0)
    quantile = stdtrit(max(units - 1, 1), 0.975) if grouped else ndtri(0.975)
    if folds > 1:  # the folds' models share training rows
        quantile *= (1 + folds / (folds - 1)) ** 0.5
    low, high = bounds(Spread(value, variance if variance > 1e-24 else 0, units, rows, quantile))
    return Estimate(value, low, high, np.concatenate(by_fold), method)


def _variance(reading: Reading, groups: np.ndarray | None) -> tuple[float, int]:
    """The variance, and the number of independent units behind it."""
    if groups is None:
        return float(np.square(reading.influence).sum()), int(reading.counted.sum())
    units = int(np.count_nonzero(np.bincount(groups, reading.counted)))
    variance = np.square(np.bincount(groups, reading.influence)).sum()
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
