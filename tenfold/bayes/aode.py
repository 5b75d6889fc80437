"""Averaged one-dependence estimators (Webb, Boughton and Wang 2005).

Each feature in turn is a parent of all the others, beside the class, and the joint
probabilities of these networks are averaged.
"""

from collections.abc import Sequence

import numpy as np

from tenfold.bayes.inference import log_normalise

_BLOCK_CELLS = 2**18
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
    gap = pairs.shape[1]
    step = max(_BLOCK_CELLS // (len(sizes) * len(pairs)), 1)
    for start in range(0, codes.shape[1], step):
        block = codes[:, start : start + step]
        states = np.where(block < 0, gap, block + starts[:, None])
        contexts = states * (gap + 1)
        joint = np.zeros((*states.shape, len(pairs)))
        for child in states:
            joint += logs.take(contexts + child, axis=0)
        joint[block < 0] = -1e300
        peak = joint.max(axis=0)
        averaged = (np.log(np.exp(joint - peak).sum(axis=0)) + peak).T
        informed = (block >= 0).any(axis=0)
        result[:, start : start + step] = np.where(informed, averaged, prior)
    return log_normalise(result)


def _log_tables(
    pairs: np.ndarray, starts: np.ndarray, sizes: np.ndarray, alpha: float
) -> np.ndarray:
    """Log P(child state | parent state, class), flat over both states, with log 1 for a gap.

    Where the child is the parent itself stands log P(parent state, class).
    """
    totals = np.add.reduceat(pairs, starts, axis=2) + alpha * sizes
    logs = np.log(pairs + alpha) - np.log(totals).repeat(sizes, axis=2)
    singles = pairs.diagonal(axis1=1, axis2=2) + alpha
    own = singles / np.add.reduceat(singles.sum(axis=0), starts).repeat(sizes)
    states = np.arange(pairs.shape[1])
    logs[:, states, states] = np.log(own)
    return np.pad(logs.transpose(1, 2, 0), [(0, 1), (0, 1), (0, 0)]).reshape(-1, len(pairs)).copy()
