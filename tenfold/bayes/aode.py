"""Averaged one-dependence estimators (Webb, Boughton and Wang 2005).

Each feature in turn is a parent of all the others, beside the class, and the joint
probabilities of these networks are averaged.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from tenfold.bayes.inference import log_normalise

_BLOCK_CELLS = 2**15
_FEW_STATES = 5  # per feature; up to here a matrix product adds up faster than look-ups
_ALMOST_NO_SMOOTHING = 1e-60  # in place of 0: an unseen context is uniform, and no log is infinite


def classify(
    pairs: np.ndarray,
    class_counts: np.ndarray,
    sizes: Sequence[int],
    alpha: float,
    codes: np.ndarray,
) -> np.ndarray:
    """Log P(class | row) as (classes, rows), from `Counts.pairs` and codes as (features, rows).

    A missing feature is no parent and, being a leaf everywhere else, sums out.
    """
    prior = np.log(class_counts / class_counts.sum())[:, None]
    result = prior.repeat(codes.shape[1], axis=1)
    if not len(sizes):
        return result
    starts = np.cumsum([0, *sizes[:-1]])
    logs = _log_tables(pairs, starts, np.array(sizes), max(alpha, _ALMOST_NO_SMOOTHING))
    step = max(_BLOCK_CELLS // (len(sizes) * len(pairs)), 64)
    for start in range(0, codes.shape[1], step):
        block = codes[:, start : start + step]
        joint = _joint_by_parent(logs, np.where(block < 0, len(logs) - 1, block + starts[:, None]))
        joint[block < 0] = -1e300
        peak = joint.max(axis=0)
        averaged = (np.log(np.exp(joint - peak).sum(axis=0)) + peak).T
        result[:, start : start + step] = np.where((block >= 0).any(axis=0), averaged, prior)
    return log_normalise(result)


def _joint_by_parent(logs: np.ndarray, states: np.ndarray) -> np.ndarray:
    """Log P(class, row) under each parent, as (parents, rows, classes)."""
    width, (parents, rows) = len(logs), states.shape
    if width > _FEW_STATES * parents:
        flat = logs.reshape(width * width, -1)
        return reduce(np.add, (flat.take(child * width + states, axis=0) for child in states))
    present, places = np.zeros((rows, width)), states + np.arange(rows) * width
    present.ravel()[places] = 1
    return (present @ logs.reshape(width, -1)).reshape(rows * width, -1).take(places, axis=0)


def _log_tables(
    pairs: np.ndarray, starts: np.ndarray, sizes: np.ndarray, alpha: float
) -> np.ndarray:
    """Log P(child | parent, class) as (child, parent, class). A last state, for gaps, has 0.

    Where the child is the parent itself stands log P(parent state, class).
    """
    totals = np.add.reduceat(pairs, starts, axis=2) + alpha * sizes
    logs = np.log(pairs + alpha) - np.log(totals).repeat(sizes, axis=2)
    singles = pairs.diagonal(axis1=1, axis2=2) + alpha
    own = singles / np.add.reduceat(singles.sum(axis=0), starts).repeat(sizes)
    states = np.arange(pairs.shape[1])
    logs[:, states, states] = np.log(own)
    return np.ascontiguousarray(np.pad(logs.T, [(0, 1), (0, 1), (0, 0)]))
