"""What the cross-validated scores say: the best model, and which differences are clear."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tenfold.core.measures import MEASURES, Measure
from tenfold.evaluation.estimates import Estimate
from tenfold.evaluation.records import Comparison, Portrait
from tenfold.evaluation.significance import compare
from tenfold.models.baseline import BASELINE


@dataclass
class Ranking:
    scores: dict[str, dict[str, Estimate]]  # by model, with the baseline last, then by measure
    measure: Measure
    test_per_training_row: float

    def best(self, portraits: Iterable[Portrait]) -> str:
        """A tie goes to the smaller model."""
        ordered = [each.name for each in sorted(portraits, key=lambda each: each.size)]
        values = [self.scores[name][self.measure.name].value for name in ordered]
        return ordered[self.measure.first_best(values)]

    @property
    def yardstick(self) -> Measure:
        """With costs, models give up accuracy on purpose, so cost must beat the baseline."""
        costed = "cost" in self.scores[BASELINE] and self.measure.needs == "decisions"
        return MEASURES["cost"] if costed else self.measure

    @cached_property
    def comparisons(self) -> list[Comparison]:
        tests = []
        for measure in dict.fromkeys([self.measure, self.yardstick]):
            by_fold = {name: each[measure.name].by_fold for name, each in self.scores.items()}
            tests += compare(by_fold, measure, self.test_per_training_row)
        return tests

    def beats_baseline(self, model: str) -> bool:
        """By the paired test or, as that is weak with few folds, by the model's whole interval."""
        measure = self.yardstick
        ours, bar = (self.scores[name][measure.name] for name in (model, BASELINE))
        if all(measure.better(end, bar.value) for end in (ours.low, ours.high)):
            return True
        win = (model, BASELINE, measure.name, "better")
        return any((t.model, t.other, t.metric, t.verdict) == win for t in self.comparisons)
