"""Imputing, scaling and encoding for the models that need a matrix of numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tenfold.core.table import Table


class Matrix(NamedTuple):
    """Rows by columns, with NaN for gaps. A categorical column holds its codes."""

    values: np.ndarray
    states: np.ndarray  # how many each column has; 0 for a numeric one

    @classmethod
    def of(cls, table: Table) -> "Matrix":
        values = np.empty((table.rows, len(table.names)), order="F")
        for index, column in enumerate(table):
            values[:, index] = column.values
            if not column.numeric:
                values[column.missing, index] = np.nan
        return cls(values, np.array([len(column.labels) for column in table], int))

    def take(self, rows: np.ndarray) -> "Matrix":
        return Matrix(self.values.T.take(rows, axis=1).T, self.states)

    def select(self, columns: list[int]) -> "Matrix":
        return Matrix(self.values[:, columns], self.states[columns])


class Preparation(NamedTuple):
    """What the training rows say of each column."""

    states: np.ndarray
    fills: np.ndarray  # the median, or the commonest state
    centres: np.ndarray
    weights: np.ndarray  # 1 over the standard deviation when scaling; 0 for a constant column

    @classmethod
    def fit(cls, matrix: Matrix, scale: bool, every_fill: bool = True) -> "Preparation":
        """`every_fill=False` saves the medians of columns that will never show a gap."""
        values, states = matrix
        fills = np.zeros(len(states))
        for index in range(len(states)) if every_fill else ():
            known = values[:, index][~np.isnan(values[:, index])]
            if len(known):
                mode = np.bincount(known.astype(int)).argmax() if states[index] else None
                fills[index] = np.median(known) if mode is None else mode
        values = _filled(values, fills)
        varies = values.max(axis=0) > values.min(axis=0)
        spread = np.where(varies & (states == 0), values.std(axis=0), 1) if scale else 1.0
        return cls(states, fills, np.where(states, 0, values.mean(axis=0)), varies / spread)

    @classmethod
    def among(cls, arrays: Mapping[str, np.ndarray]) -> "Preparation":
        """From a saved model's arrays."""
        return cls(*(arrays[name] for name in cls._fields))

    def filled(self, values: np.ndarray) -> np.ndarray:
        return _filled(values, self.fills)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (self.filled(values) - self.centres) * self.weights

    def terms(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`encoded` without its zeros: for each cell, the column that it fills and its value."""
        scaled, widths = self.scaled(values), np.maximum(self.states, 1)
        places = np.where(self.states, scaled, 0).astype(np.int32)
        places += widths.cumsum() - widths
        scaled[:, self.states > 0] = 1
        return places, scaled

    def encoded(self, values: np.ndarray) -> np.ndarray:
        """Filled and scaled, with a 0/1 column for each state of a categorical column."""
        return one_hot(self.scaled(values), self.states)


def one_hot(values: np.ndarray, states: np.ndarray) -> np.ndarray:
    blocks = [
        column[:, None] == np.arange(count) if count else column[:, None]
        for column, count in zip(values.T, states, strict=True)
    ]
    return np.hstack(blocks, dtype=float) if states.any() else values


def _filled(values: np.ndarray, fills: np.ndarray) -> np.ndarray:
    gaps = np.isnan(values)
    return np.where(gaps, fills, values) if gaps.any() else values
