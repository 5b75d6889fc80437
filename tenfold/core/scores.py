"""The arithmetic that measures are made of. Probabilities are (classes, rows).

A score that averages over classes is kept by class, with NaN for a class that the rows say
nothing about, until `overall` has averaged the folds.
"""

from collections.abc import Sequence

import numpy as np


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


def known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """The mean of what is not NaN."""
    known = ~np.isnan(values)
    return ratio(np.where(known, values, 0).sum(axis=axis), known.sum(axis=axis))


def overall(by_fold: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """The mean over folds, then over classes, of scores as (folds, ..., classes)."""
    return known_mean(known_mean(np.array(by_fold), 0), -1)
