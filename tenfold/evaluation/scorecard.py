"""The rows of the result tables, filled in one model and one split at a time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tenfold.core.measures import MEASURES, RATES
from tenfold.core.predictions import Predictions
from tenfold.core.table import Column
from tenfold.evaluation.curves import curves
from tenfold.evaluation.estimates import Estimate, estimate
from tenfold.evaluation.records import Confusion, Curves, Rate, Score, SubgroupScore


@dataclass
class Scorecard:
    classes: tuple[str, ...]
    positive: str | None
    summary: list[Score] = field(default_factory=list)
    per_class: list[Rate] = field(default_factory=list)
    confusion: list[Confusion] = field(default_factory=list)
    subgroups: list[SubgroupScore] = field(default_factory=list)
    curves: list[Curves] = field(default_factory=list)

    def add(
        self, model: str, split: str, repeats: Sequence[Predictions], wanted: Collection[str] = ()
    ) -> dict[str, Estimate]:
        """Enter every measure, and give back those wanted. Counts are means over the repeats."""
        estimates, rows = {}, len(repeats[0].rows)
        for metric, each in _overall(repeats):
            if metric in wanted:
                estimates[metric] = each
            value, low, high, method = each.reported
            self.summary.append(
                Score(model, split, metric, value, each.sd, low, high, method, rows)
            )
        counts = np.sum([each.confusions.sum(axis=0) for each in repeats], axis=0)
        counts = counts if len(repeats) == 1 else counts / len(repeats)
        self.confusion.append(Confusion(model, split, counts.tolist(), repeats[0].group_count))
        for label, name in enumerate(self.classes):
            hits, true, called = counts[label, label], counts[label].sum(), counts[:, label].sum()
            cells = [hits, called - hits, true - hits, counts.sum() - true - called + hits]
            self.per_class += [
                Rate(model, split, name, metric, *each.reported, *np.round(cells, 9).tolist())
                for metric, each in _rates(label, repeats)
            ]
        return estimates

    def add_curves(self, model: str, repeats: Sequence[Predictions]) -> None:
        truth = np.concatenate([each.truth for each in repeats])
        for label, name in enumerate(self.classes):
            positive = truth == label
            if (len(self.classes) > 2 or name == self.positive) and 0 < positive.mean() < 1:
                scores = np.concatenate([each.probabilities[label] for each in repeats])
                self.curves.append(Curves(model, name, *curves(scores, positive)))

    def add_subgroups(self, model: str, repeats: Sequence[Predictions], column: Column) -> None:
        for code, state in enumerate(column.labels):
            members = [each.take(column.values[each.rows] == code) for each in repeats]
            if not (rows := len(members[0].rows)):
                continue
            estimates = dict(_overall(members))
            if self.positive is not None:
                estimates.update(_rates(self.classes.index(self.positive), members))
            self.subgroups += [
                SubgroupScore(model, column.name, state, rows, metric, *each.reported)
                for metric, each in estimates.items()
            ]


def _overall(repeats: Sequence[Predictions]) -> Iterator[tuple[str, Estimate]]:
    for name, measure in MEASURES.items():
        if measure.needs != "costs" or repeats[0].costs is not None:
            yield name, estimate(measure, repeats)


def _rates(label: int, repeats: Sequence[Predictions]) -> Iterator[tuple[str, Estimate]]:
    for name, rate in RATES.items():
        yield name, estimate(rate.for_class(label), repeats)
