"""One model's predictions for a set of rows, each of them once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tenfold.core.scores import confusion


@dataclass(frozen=True)
class Outcomes:
    """What a measure is computed from."""

    truth: np.ndarray
    decisions: np.ndarray
    probabilities: np.ndarray  # (classes, rows)
    costs: np.ndarray | None  # [truth, decision]

    @property
    def classes(self) -> int:
        return len(self.probabilities)


@dataclass(frozen=True)
class Predictions(Outcomes):
    rows: np.ndarray  # places in the dataset
    folds: np.ndarray  # rising; all zero for a holdout
    groups: np.ndarray | None
    training_rows: int  # added up over the folds

    @cached_property
    def fold_slices(self) -> list[slice]:
        ends = np.bincount(self.folds).cumsum().tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @cached_property
    def confusions(self) -> np.ndarray:
        """Counts as (folds, truth, decision)."""
        return np.array(
            [confusion(self.truth[s], self.decisions[s], self.classes) for s in self.fold_slices]
        )

    def pooled(self, chosen: np.ndarray | slice = slice(None)) -> "Predictions":
        """Some of the rows, as a single fold."""
        return Predictions(
            self.truth[chosen],
            self.decisions[chosen],
            self.probabilities[:, chosen],
            self.costs,
            self.rows[chosen],
            np.zeros_like(self.folds[chosen]),
            None if self.groups is None else self.groups[chosen],
            self.training_rows // len(self.fold_slices),
        )
