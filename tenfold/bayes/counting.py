"""Counts of states, from which every structure and every probability is learned."""

from collections.abc import Mapping, Sequence
from copy import copy
from math import prod

import numpy as np

from tenfold.errors import TenfoldError, listing

Codes = Mapping[str, np.ndarray]  # variable: the code of each row's state, -1 for a gap

MAX_TABLE_CELLS = 2**25
_BLOCK_CELLS = 2**18
_FEW_STATES = 16  # up to here, a matrix product counts a pair faster than a pass over its rows


def check_table_size(variables: Sequence[str], cells: int) -> None:
    if cells > MAX_TABLE_CELLS:
        raise TenfoldError(
            f"a table over {listing(variables)} would have {cells:,} cells; the limit is "
            f"{MAX_TABLE_CELLS:,}. Use fewer parents, features or categories."
        )


def cell_index(columns: Sequence[np.ndarray], shape: Sequence[int]) -> np.ndarray:
    """Each row's place in a flattened table with one axis per column."""
    index = columns[0].astype(np.intp)
    for column, size in zip(columns[1:], shape[1:], strict=True):
        index *= size
        index += column
    return index


def renumber(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and each row's place among them. Negative keys stay gaps."""
    keys = np.maximum(keys, -1) + 1
    if keys.max(initial=0) > 8 * len(keys):
        distinct, places = np.unique(np.append(keys, 0), return_inverse=True)
        return distinct[1:] - 1, places[:-1] - 1
    occurs = np.bincount(keys, minlength=1) > 0
    occurs[0] = False
    return np.flatnonzero(occurs) - 1, (occurs.cumsum() - 1).take(keys)


def row_patterns(columns: Sequence[np.ndarray], rows: int) -> np.ndarray:
    """A number for each row: the same for equal rows, and rising in their sorted order."""
    keys, span = np.zeros(rows, np.int64), 1
    for column in columns:
        size = int(column.max(initial=0)) + 2
        if span * size >= 2**62:
            distinct, keys = renumber(keys)
            span = len(distinct)
        keys *= size
        keys += column + 1
        span *= size
    return renumber(keys)[1]


def representatives(patterns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row of each pattern, and how many rows it stands for."""
    weights = np.bincount(patterns)
    rows = np.empty(len(weights), np.intp)
    rows[patterns] = np.arange(len(patterns))
    return rows, weights


def normalise(counts: np.ndarray, alpha: float) -> np.ndarray:
    """Probabilities along the last axis, after adding `alpha`. With no data they are uniform."""
    smoothed = counts + float(alpha)
    totals = smoothed.sum(axis=-1, keepdims=True)
    if not totals.all():
        return normalise(smoothed + (totals == 0), 0)
    return smoothed / totals


def n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


class Counts:
    """Counts over some rows. A row counts wherever it has a state for each variable asked for."""

    def __init__(self, codes: Codes, sizes: Mapping[str, int]) -> None:
        self.codes, self.sizes = codes, sizes
        self._gappy = {name for name, column in codes.items() if column.min(initial=0) < 0}

    def part(self, rows: slice) -> "Counts":
        part = copy(self)
        part.codes = {name: column[rows] for name, column in self.codes.items()}
        return part

    def table(self, variables: tuple[str, ...]) -> np.ndarray:
        """The contingency table, with an axis for each variable."""
        shape = [self.sizes[name] for name in variables]
        check_table_size(variables, prod(shape))
        index = cell_index([self.codes[name] for name in variables], shape)
        if gappy := self._gappy.intersection(variables):
            index = index[np.logical_and.reduce([self.codes[name] >= 0 for name in gappy])]
        return np.bincount(index, minlength=prod(shape)).reshape(shape)

    def pairs(self, target: str, left: tuple[str, ...], right: tuple[str, ...]) -> np.ndarray:
        """All two-way tables within each class: (classes, states of `left`, states of `right`)."""
        shape = [sum(self.sizes[name] for name in side) for side in ([target], left, right)]
        check_table_size((target, *dict.fromkeys(left + right)), prod(shape))
        if shape[1] * shape[2] > _FEW_STATES**2 * len(left) * len(right):
            return np.block([[self.table((target, a, b)) for b in right] for a in left])
        pairs = np.zeros(shape, np.int64)
        step = max(_BLOCK_CELLS // shape[1], 2048)
        for label in range(shape[0]):
            rows = np.flatnonzero(self.codes[target] == label)
            for start in range(0, len(rows), step):
                first = self._indicators(left, rows[start : start + step])
                second = first if left == right else self._indicators(right, rows[start:][:step])
                pairs[label] += (first @ second.T).astype(np.int64)
        return pairs

    def _indicators(self, variables: tuple[str, ...], rows: np.ndarray) -> np.ndarray:
        """A 0/1 matrix of states by rows. Float32 adds up a block of ones exactly."""
        sizes = [self.sizes[name] for name in variables]
        codes = np.array([self.codes[name].take(rows) for name in variables])
        states = np.array([state for size in sizes for state in range(size)], codes.dtype)
        return (codes.repeat(sizes, axis=0) == states[:, None]).view(np.int8).astype(np.float32)


class Remainder(Counts):
    """Counts over all rows but one fold. The folds count the whole once, and each subtracts."""

    def __init__(self, whole: Counts, fold: Counts, counted: dict[tuple, np.ndarray]) -> None:
        self.sizes = whole.sizes
        self._whole, self._fold, self._counted = whole, fold, counted

    def table(self, variables: tuple[str, ...]) -> np.ndarray:
        if variables not in self._counted:
            self._counted[variables] = self._whole.table(variables)
        return self._counted[variables] - self._fold.table(variables)

    def pairs(self, target: str, left: tuple[str, ...], right: tuple[str, ...]) -> np.ndarray:
        if (target, left, right) not in self._counted:
            self._counted[target, left, right] = self._whole.pairs(target, left, right)
        return self._counted[target, left, right] - self._fold.pairs(target, left, right)
