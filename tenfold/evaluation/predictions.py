"""One model's predictions for a set of rows, each of them once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tenfold.core import measures


@dataclass(frozen=True)
class Predictions:
    rows: np.ndarray  # places in the dataset
    folds: np.ndarray  # rising; all zero for a holdout
    truth: np.ndarray
    decisions: np.ndarray
    probabilities: np.ndarray  # (classes, rows)
    groups: np.ndarray | None

    @property
    def classes(self) -> int:
        return len(self.probabilities)

    @cached_property
    def fold_slices(self) -> list[slice]:
        ends = np.bincount(self.folds).cumsum().tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @cached_property
    def confusions(self) -> np.ndarray:
        """Counts as (folds, truth, decision)."""
        return np.array(
            [
                measures.confusion(self.truth[s], self.decisions[s], self.classes)
                for s in self.fold_slices
            ]
        )

    def pooled(self, chosen: np.ndarray | slice = slice(None)) -> "Predictions":
        """Some of the rows, as a single fold."""
        return Predictions(
            self.rows[chosen],
            np.zeros_like(self.folds[chosen]),
            self.truth[chosen],
            self.decisions[chosen],
            self.probabilities[:, chosen],
            None if self.groups is None else self.groups[chosen],
        )
