"""Counting with sets of rows held as bits, which handles 64 rows in one step."""

from collections.abc import Sequence

import numpy as np

_BLOCK_WORDS = 2**16  # stays in the processor's cache
_WORTH_COMPILING = 2e7  # sets x sets x words, from which ten folds repay the loading of Numba


def row_sets(columns: Sequence[np.ndarray], states: Sequence[int]) -> np.ndarray:
    """For the first `states` states of each column in turn, the rows that have it."""
    rows = len(columns[0])
    sets, place = np.zeros((sum(states), -(-rows // 64) * 8), np.uint8), 0
    for codes, count in zip(columns, states, strict=True):
        members = codes == np.arange(count, dtype=codes.dtype)[:, None]
        sets[place : place + count, : -(-rows // 8)] = np.packbits(members, axis=1)
        place += count
    return sets.view(np.uint64)


def joint_counts(sets: Sequence[np.ndarray]) -> np.ndarray:
    """The contingency table of some variables, given each one's `row_sets`."""
    shared = sets[0]
    for each in sets[1:]:
        shared = shared[..., None, :] & each
    return np.bitwise_count(shared).sum(axis=-1, dtype=np.uint32).astype(np.int64)


def overlaps(sets: np.ndarray) -> np.ndarray:
    """How many rows every two sets share."""
    count, words = sets.shape
    add = _add_overlaps
    if count * sets.size > _WORTH_COMPILING:
        from tenfold.bayes.compiled_bits import add_overlaps as add
    upper, step = np.zeros((count, count), np.int64), max(_BLOCK_WORDS // count, 128)
    for start in range(0, words, step):
        add(np.ascontiguousarray(sets[:, start : start + step]), upper)
    return np.triu(upper) + np.triu(upper, 1).T


def _add_overlaps(block: np.ndarray, upper: np.ndarray) -> None:
    height = max(_BLOCK_WORDS // block.size, 1)
    for first in range(0, len(block), height):
        rows = slice(first, first + height)
        upper[rows, first:] += joint_counts([block[rows], block[first:]])
