"""The result tables, filled in one model and one split at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tenfold.core.decisions import BASELINE, decide
from tenfold.core.storage import Record, write_csv
from tenfold.core.table import Column
from tenfold.evaluation.curves import curves, treat_all
from tenfold.evaluation.estimates import METRICS, Estimate, class_estimates, estimate
from tenfold.evaluation.predictions import Predictions


@dataclass
class Scorecard:
    classes: tuple[str, ...]
    positive: str | None
    costs: np.ndarray | None
    summary: list[Record] = field(default_factory=list)
    per_class: list[Record] = field(default_factory=list)
    confusion: list[Record] = field(default_factory=list)
    subgroups: list[Record] = field(default_factory=list)
    curves: list[Record] = field(default_factory=list)

    @property
    def metrics(self) -> tuple[str, ...]:
        return METRICS if self.costs is None else (*METRICS, "cost")

    def add(self, model: str, split: str, repeats: Sequence[Predictions]) -> dict[str, Estimate]:
        """Enter every measure. Counts are means over the repeats."""
        key = {"model": model, "split": split}
        estimates = {metric: estimate(metric, repeats, self.costs) for metric in self.metrics}
        if model == BASELINE and self.costs is not None:
            # The commonest class may be a dear answer, which any model would beat.
            shares = repeats[0].probabilities.mean(axis=1)
            cheapest = [
                replace(r, decisions=decide(r.probabilities, shares, self.costs)) for r in repeats
            ]
            estimates["cost"] = estimate("cost", cheapest, self.costs)
        self.summary += [
            key | {"metric": metric} | each.record() | {"rows": len(repeats[0].rows)}
            for metric, each in estimates.items()
        ]
        counts = np.sum([each.confusions.sum(axis=0) for each in repeats], axis=0)
        counts = counts if len(repeats) == 1 else counts / len(repeats)
        self.confusion.append(key | {"counts": counts.tolist()})
        for label, name in enumerate(self.classes):
            hits, true, called = counts[label, label], counts[label].sum(), counts[:, label].sum()
            cells = [hits, called - hits, true - hits, counts.sum() - true - called + hits]
            tally = dict(zip(("tp", "fp", "fn", "tn"), np.round(cells, 9).tolist(), strict=True))
            self.per_class += [
                key | {"class": name, "metric": metric} | _without_sd(each) | tally
                for metric, each in class_estimates(label, repeats)
            ]
        return estimates

    def add_curves(self, model: str, repeats: Sequence[Predictions]) -> None:
        truth = np.concatenate([each.truth for each in repeats])
        for label, name in enumerate(self.classes):
            if len(self.classes) > 2 or name == self.positive:
                scores = np.concatenate([each.probabilities[label] for each in repeats])
                found = [*curves(scores, truth == label), treat_all((truth == label).mean())]
                self.curves += [{"model": model, "class": name} | curve for curve in found]

    def add_subgroups(self, model: str, repeats: Sequence[Predictions], column: Column) -> None:
        for code, state in enumerate(column.labels):
            members = [each.pooled(column.values[each.rows] == code) for each in repeats]
            if not len(members[0].rows):
                continue
            estimates = {metric: estimate(metric, members, self.costs) for metric in self.metrics}
            if self.positive is not None:
                estimates |= class_estimates(self.classes.index(self.positive), members)
            key = {"model": model, "column": column.name, "subgroup": state}
            self.subgroups += [
                key | {"rows": len(members[0].rows), "metric": metric} | _without_sd(each)
                for metric, each in estimates.items()
            ]

    def write(self, folder: Path) -> None:
        confusion = [
            {"model": each["model"], "split": each["split"], "truth": a, "predicted": b, "rows": n}
            for each in self.confusion
            for a, counts in zip(self.classes, each["counts"], strict=True)
            for b, n in zip(self.classes, counts, strict=True)
        ]
        write_csv(folder / "summary.csv", self.summary)
        write_csv(folder / "per_class.csv", self.per_class)
        write_csv(folder / "confusion.csv", confusion)
        keys = ("model", "column", "subgroup", "rows", "metric", "value", "low", "high", "interval")
        write_csv(folder / "subgroups.csv", self.subgroups, keys)


def _without_sd(each: Estimate) -> Record:
    return {key: cell for key, cell in each.record().items() if key != "sd"}
