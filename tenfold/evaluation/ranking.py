"""What the cross-validated scores say: the best model, and which differences are clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tenfold.core.decisions import BASELINE
from tenfold.core.measures import LOSSES, OF_DECISIONS, first_best
from tenfold.core.storage import Record
from tenfold.evaluation.estimates import Estimate
from tenfold.evaluation.significance import compare


@dataclass
class Ranking:
    scores: dict[str, dict[str, Estimate]]  # by model, with the baseline last, then by measure
    metric: str
    folds: int

    def best(self, portraits: Sequence[Record]) -> str:
        """A tie goes to fewer features, then to the smaller k."""
        ordered = sorted(portraits, key=lambda m: (len(m["features"]), m["chosen"].get("k", 0)))
        values = [self.scores[model["name"]][self.metric].value for model in ordered]
        return ordered[first_best(values, self.metric)]["name"]

    @property
    def yardstick(self) -> str:
        """With costs, models give up accuracy on purpose, so cost must beat the baseline."""
        costed = "cost" in self.scores[BASELINE] and self.metric in OF_DECISIONS
        return "cost" if costed else self.metric

    @cached_property
    def comparisons(self) -> list[Record]:
        tests = []
        for metric in dict.fromkeys([self.metric, self.yardstick]):
            by_fold = {name: each[metric].by_fold for name, each in self.scores.items()}
            tests += compare(by_fold, metric, self.folds)
        return tests

    def beats_baseline(self, model: str) -> bool:
        """By the paired test or, as that is weak with few folds, by the model's whole interval."""
        ours, bar = (self.scores[name][self.yardstick] for name in (model, BASELINE))
        win = {"model": model, "other": BASELINE, "metric": self.yardstick, "verdict": "better"}
        clear = ours.high < bar.value if self.yardstick in LOSSES else ours.low > bar.value
        return clear or any(win.items() <= test.items() for test in self.comparisons)

    def by_fold(self) -> Record:
        return {
            name: [None if np.isnan(value) else value for value in each[self.metric].by_fold]
            for name, each in self.scores.items()
        }
