"""A study's results.json, with the look-ups that figures and pages share."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from tenfold.core.decisions import BASELINE
from tenfold.core.storage import Record, read_json

FEW_ROWS = 10  # a calibration point with fewer is mostly noise


def matching(rows: Iterable[Record], **cells: Any) -> list[Record]:
    return [row for row in rows if cells.items() <= row.items()]


class Results:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.study: Record = record["study"]
        self.data: Record = record["data"]
        self.classes: list[str] = record["classes"]
        self.positive: str | None = record["positive"]
        self.chosen: str = record["chosen"]
        self.metric: str = self.study["metric"]
        self.models: dict[str, Record] = {model["name"]: model for model in record["models"]}
        self.contenders = [*self.models, BASELINE]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls(read_json(path))

    @property
    def title(self) -> str:
        return self.study["title"] or self.record["name"]

    @property
    def simulated(self) -> bool:
        return isinstance(self.study["table"], dict) and bool(self.study["table"]["sample"])

    @property
    def feature_count(self) -> int:
        return len(self.data["by_class"])

    @property
    def fold_count(self) -> int:
        return self.study["cv"]["folds"] * self.study["cv"]["repeats"]

    @property
    def metrics(self) -> list[str]:
        """The one that chose the model comes first."""
        return list(
            dict.fromkeys([self.metric, *(row["metric"] for row in self.record["summary"])])
        )

    @property
    def tests(self) -> list[str]:
        """The splits, of "holdout" and "external", on which the chosen model was scored."""
        return [row["split"] for row in self.record["confusion"] if row["split"] != "cv"]

    @property
    def eliminating(self) -> list[Record]:
        return [model for model in self.models.values() if "elimination" in model]

    def score(self, model: str, metric: str | None = None, split: str = "cv") -> Record:
        wanted = {"model": model, "metric": metric or self.metric, "split": split}
        return matching(self.record["summary"], **wanted)[0]

    def rate(
        self, model: str, label: str, metric: str = "sensitivity", split: str = "cv"
    ) -> Record:
        return self._rates[model, label, metric, split]

    @cached_property
    def _rates(self) -> dict[tuple[str, ...], Record]:
        keys = ("model", "class", "metric", "split")
        return {tuple(row[key] for key in keys): row for row in self.record["per_class"]}

    def counts(self, model: str, split: str = "cv") -> list[list[float]]:
        return matching(self.record["confusion"], model=model, split=split)[0]["counts"]

    def paired(self, model: str, other: str, metric: str | None = None) -> Record:
        """The test of `model` against `other`, whichever way round it was made."""
        tests = matching(self.record["comparisons"], metric=metric or self.metric)
        if found := matching(tests, model=model, other=other):
            return found[0]
        test = matching(tests, model=other, other=model)[0]
        verdict = {"better": "worse", "worse": "better"}.get(test["verdict"], test["verdict"])
        return {"verdict": verdict, "p_holm": test["p_holm"]}

    @cached_property
    def hardest(self) -> list[str]:
        """The classes that cross-validation tested, from the chosen model's lowest recall up."""
        recall = {label: self.rate(self.chosen, label)["value"] for label in self.classes}
        return sorted((c for c in recall if recall[c] is not None), key=lambda c: recall[c])

    @property
    def curve_classes(self) -> list[str]:
        """The classes whose curves are drawn: all of a few, or the hardest of many."""
        drawn = {curve["class"] for curve in matching(self.record["curves"], curve="roc")}
        if len(drawn) <= 6:
            return [label for label in self.classes if label in drawn]
        wanted = dict.fromkeys([self.positive, *self.hardest])
        return [label for label in wanted if label and label in drawn][:3]

    @property
    def scaling_pairs(self) -> list[tuple[Record, Record]]:
        """Models that differ only in `scale`, as (unscaled, standardised)."""
        pairs = []
        for pair in combinations(self.models.values(), 2):
            first, second = sorted(pair, key=lambda model: model["options"].get("scale", False))
            if first["options"].get("scale") is False and (
                first["options"] | {"scale": True} == second["options"]
            ):
                pairs.append((first, second))
        return pairs
