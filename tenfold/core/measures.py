"""Measures of predictions, for tuning and for evaluation alike.

Probabilities are (classes, rows). A measure that averages over classes is kept by class, with
NaN for a class that the rows say nothing about, until `overall` has averaged the folds.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Metric = Literal["accuracy", "balanced_accuracy", "macro_f1", "auc", "brier", "log_loss"]
LOSSES = {"brier", "log_loss", "cost"}  # lower is better


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom == 0, np.nan, bottom)


def confusion(truth: np.ndarray, decisions: np.ndarray, classes: int) -> np.ndarray:
    """Counts as (..., truth, decision), for decisions of shape (..., rows)."""
    sets = decisions.size // len(truth)
    index = decisions.reshape(sets, -1) + truth.astype(int) * classes
    index += np.arange(sets)[:, None] * classes**2
    counts = np.bincount(index.ravel(), minlength=sets * classes**2)
    return counts.reshape(*decisions.shape[:-1], classes, classes)


def _hits(counts: np.ndarray) -> np.ndarray:
    return counts.diagonal(axis1=-2, axis2=-1)


def accuracy(counts: np.ndarray) -> np.ndarray:
    return (_hits(counts).sum(axis=-1) / counts.sum(axis=(-2, -1)))[..., None]


def recall(counts: np.ndarray) -> np.ndarray:
    return ratio(_hits(counts), counts.sum(axis=-1))


def f1(counts: np.ndarray) -> np.ndarray:
    return ratio(2 * _hits(counts), counts.sum(axis=-1) + counts.sum(axis=-2))


def brier_rows(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Squared errors, summed over classes; halved for two classes, as is the custom."""
    errors = sum((each - (truth == label)) ** 2 for label, each in enumerate(probabilities))
    return np.divide(errors, 2 if len(probabilities) == 2 else 1)


def log_loss_rows(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A probability of zero counts as the machine's epsilon, as in scikit-learn."""
    given = probabilities[truth, np.arange(len(truth))]
    return np.abs(np.log(np.clip(given, np.finfo(float).eps, 1)))


def placements(scores: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """For each row, the share of the other side's rows against which it is rightly ordered."""
    order = scores.argsort()
    ranked, hit = scores[order], positive[order]
    tie = np.concatenate([[0], (ranked[1:] != ranked[:-1]).cumsum()])
    positives = np.bincount(tie, hit)
    negatives = np.bincount(tie) - positives
    below, above = (
        ratio(counts.cumsum() - counts / 2, counts.sum()) for counts in (negatives, positives)
    )
    shares = np.empty(len(scores))
    shares[order] = np.where(hit, below[tie], 1 - above[tie])
    return shares


def auc(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The area under each class's ROC curve against the rest."""
    return np.array(
        [placements(each, truth == label).mean() for label, each in enumerate(probabilities)]
    )


OF_DECISIONS = {"accuracy": accuracy, "balanced_accuracy": recall, "macro_f1": f1}
OF_PROBABILITIES = {
    "auc": auc,
    "brier": lambda truth, given: brier_rows(truth, given).mean(keepdims=True),
    "log_loss": lambda truth, given: log_loss_rows(truth, given).mean(keepdims=True),
}


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of what is not NaN."""
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis=axis), known.sum(axis=axis))


def overall(by_fold: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """The mean over folds, then over classes, of scores as (folds, ..., classes)."""
    return known_mean(known_mean(np.array(by_fold), 0), -1)


def first_best(scores: Sequence[float] | np.ndarray, metric: str) -> int:
    """The place of the first of the best scores. Rounding noise is no difference."""
    merit = np.nan_to_num(np.multiply(scores, -1 if metric in LOSSES else 1), nan=-np.inf)
    return int(np.argmax(merit >= merit.max() - 1e-9))
