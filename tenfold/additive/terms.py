"""A fitted additive model: tables of log odds, to be looked up and added."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from tenfold.core.table import Column, Table


class Axis(NamedTuple):
    """Where a feature is tabulated: at some values or at every state, and last at a gap."""

    feature: str
    points: np.ndarray  # a category's are its codes

    @property
    def size(self) -> int:
        return len(self.points) + 1

    def places(self, column: Column) -> np.ndarray:
        """Where each cell falls: 2.5 is halfway between two points. Beyond the ends it is level."""
        places = np.interp(column.values, self.points, np.arange(len(self.points)))
        return np.where(column.missing, len(self.points), places)

    def nearest(self, column: Column) -> np.ndarray:
        return self.places(column).round().astype(np.min_scalar_type(self.size))

    def neighbours(self, column: Column) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The points on either side of each cell, and their shares in it."""
        places = self.places(column)
        below = places.astype(int)
        yield below, 1 - (places - below)
        if column.numeric:
            yield np.minimum(below + 1, len(self.points)), places - below


class Term(NamedTuple):
    """One feature's curve or bars, or one pair's surface."""

    axes: tuple[Axis, ...]
    effects: np.ndarray  # (scores, *the axes' sizes)
    errors: np.ndarray  # the effects' posterior standard deviations
    counts: np.ndarray  # the training rows nearest to each point

    @property
    def name(self) -> str:
        return " × ".join(axis.feature for axis in self.axes)

    def at(self, table: Table) -> np.ndarray:
        """What this term adds, as (scores, rows)."""
        total = np.zeros((len(self.effects), table.rows))
        for corner in product(*(axis.neighbours(table[axis.feature]) for axis in self.axes)):
            points, shares = zip(*corner, strict=True)
            total += self.effects[:, *points] * np.prod(shares, axis=0)
        return total


class Additive(NamedTuple):
    """Two classes have one score, the second's log odds. More classes have a score each."""

    intercepts: np.ndarray
    terms: list[Term]

    def scores(self, table: Table) -> np.ndarray:
        start = self.intercepts[:, None].repeat(table.rows, axis=1)
        return sum((term.at(table) for term in self.terms), start)


def for_each_class(scores: np.ndarray) -> np.ndarray:
    """With the first of two classes given its score, which is 0."""
    return np.concatenate([np.zeros_like(scores), scores]) if len(scores) == 1 else scores


def importance(effects: np.ndarray, counts: np.ndarray) -> float:
    """The mean size of a term's effect on the training rows."""
    return float((np.abs(effects).mean(axis=0) * counts).sum() / counts.sum())
