"""From every fold's predictions to a study's tables, and the one record that the report reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.data.folds import FINAL, Split, part_names
from tenfold.data.writing import write_rows
from tenfold.decisions import BASELINE, cost_matrix, decide, preference
from tenfold.evaluation import checks
from tenfold.evaluation.description import describe_data, subgroups
from tenfold.evaluation.estimates import Estimate
from tenfold.evaluation.portraits import portray
from tenfold.evaluation.predictions import Predictions
from tenfold.evaluation.scorecard import Scorecard
from tenfold.evaluation.significance import compare
from tenfold.measures import OF_DECISIONS, first_best
from tenfold.models import MODEL_FILE, load_model
from tenfold.storage import Record, open_arrays, replacing, write_csv, write_json
from tenfold.table import Column

_SUBGROUP_COLUMNS = (
    "model",
    "column",
    "subgroup",
    "rows",
    "metric",
    "value",
    "low",
    "high",
    "interval",
)


@dataclass
class Summary:
    folder: Path  # the study's results
    study: Record  # its resolved settings
    dataset: Dataset
    split: Split
    external: Path | None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.dataset.target.labels

    @cached_property
    def parts(self) -> list[str]:
        return part_names(self.split.folds, len(self.split.assignments))

    @cached_property
    def card(self) -> Scorecard:
        positive = self.study["positive"]
        if positive is None and len(self.classes) == 2:
            positive = self.classes[preference(self._class_counts(FINAL))[0]]
        return Scorecard(self.classes, positive, cost_matrix(self.study["costs"], self.classes))

    def write(self, provenance: Record) -> None:
        metric, models = self.study["metric"], self._portraits()
        with replacing(self.folder / "predictions.csv") as draft, draft.open("wb") as file:
            scores = {
                name: self._cross_validate(name, file) for name in [*self.study["models"], BASELINE]
            }
            simplest_first = sorted(
                models, key=lambda m: (len(m["features"]), m["chosen"].get("k", 0))
            )
            values = [scores[model["name"]][metric].value for model in simplest_first]
            chosen = simplest_first[first_best(values, metric)]["name"]
            external = self._validate(chosen, file)

        # With costs, models give up accuracy on purpose, so they must beat the baseline on cost.
        yardstick = "cost" if self.study["costs"] and metric in OF_DECISIONS else metric
        comparisons = [
            test
            for each in dict.fromkeys([metric, yardstick])
            for test in compare(
                {n: s[each].by_fold for n, s in scores.items()}, each, self.split.folds
            )
        ]
        winning = {"other": BASELINE, "metric": yardstick, "verdict": "better"}
        strong = [test["model"] for test in comparisons if winning.items() <= test.items()]
        results = {
            "name": self.folder.name,
            "study": self.study,
            "provenance": provenance,
            "data": describe_data(self.dataset, self.split, self.study),
            "external": external,
            "models": models,
            "chosen": chosen,
            "comparisons": comparisons,
            "checks": [
                *checks.check_data(self.dataset, self.split),
                *checks.check_models(models, strong, yardstick),
            ],
            "by_fold": {
                name: [
                    None if np.isnan(value) else value for value in each[metric].by_fold.tolist()
                ]
                for name, each in scores.items()
            },
            **vars(self.card),
            "costs": None if self.card.costs is None else self.card.costs.tolist(),
        }
        self._write_tables(results)

    def _portraits(self) -> list[Record]:
        training = self.dataset.take(self.split.pool) if len(self.split.holdout) else self.dataset
        return [
            portray(self.folder / "models" / name, self.parts, training, self.study["independence"])
            for name in self.study["models"]
        ]

    def _class_counts(self, part: str) -> np.ndarray:
        return self.dataset.target.take(self.split.rows(part)[0]).counts()

    def _cross_validate(self, model: str, file: BinaryIO) -> dict[str, Estimate]:
        folds = self.split.folds
        repeats = [
            self._predictions(
                model, self.dataset, list(self._saved(model, self.parts[start:][:folds]))
            )
            for start in range(0, len(self.parts), folds)
        ]
        for number, each in enumerate(repeats):
            self._write_predictions(file, model, "cv", number, each, self.dataset)
        if model != BASELINE:
            self.card.add_curves(model, repeats)
            for column in subgroups(self.dataset, self.study["subgroups"]):
                self.card.add_subgroups(model, repeats, column)
        return self.card.add(model, "cv", repeats)

    def _saved(self, model: str, parts: Sequence[str]) -> Iterator[tuple[np.ndarray, ...]]:
        """Each part's test rows, their probabilities, and the classes of its training rows."""
        for part in parts:
            rows, counts = self.split.rows(part)[1], self._class_counts(part)
            if model == BASELINE:
                yield rows, (counts / counts.sum())[:, None].repeat(len(rows), axis=1), counts
            else:
                with open_arrays(self.folder / "models" / model / part / "predictions.npz") as (
                    _,
                    saved,
                ):
                    yield rows, saved["probabilities"], counts

    def _predictions(
        self, model: str, dataset: Dataset, folds: list[tuple[np.ndarray, ...]]
    ) -> Predictions:
        costs = None if model == BASELINE else self.card.costs
        rows = np.concatenate([rows for rows, _, _ in folds])
        return Predictions(
            rows,
            np.arange(len(folds), dtype=np.int16).repeat([len(rows) for rows, _, _ in folds]),
            dataset.target.values[rows],
            np.concatenate([decide(given, counts, costs) for _, given, counts in folds]),
            np.concatenate([given for _, given, _ in folds], axis=1),
            None if dataset.groups is None else dataset.groups[rows],
        )

    def _validate(self, chosen: str, file: BinaryIO) -> Record | None:
        """Score the chosen model, and no other, on the holdout and on the external table."""
        model = load_model(self.folder / "models" / chosen / FINAL / MODEL_FILE)
        tests = {"holdout": self.dataset.take(np.sort(self.split.holdout))}
        if self.external:
            tests["external"] = read_external(self.external, self.dataset, list(model.features))
        for split, test in tests.items():
            if test.table.rows:
                fold = (np.arange(test.table.rows), model.predict(test.table, self.classes))
                predictions = self._predictions(chosen, test, [(*fold, self._class_counts(FINAL))])
                self._write_predictions(file, chosen, split, 0, predictions, test)
                self.card.add(chosen, split, [predictions])
        return tests["external"].account if self.external else None

    def _write_predictions(
        self,
        file: BinaryIO,
        model: str,
        split: str,
        repeat: int,
        each: Predictions,
        dataset: Dataset,
    ) -> None:
        if model == BASELINE:
            return
        zeros = np.zeros(len(each.rows), np.int8)
        numbering = {"repeat": zeros + repeat, "fold": each.folds}
        columns = {
            "model": Column("model", zeros, (model,)),
            "split": Column("split", zeros, (split,)),
            **(numbering if split == "cv" else dict.fromkeys(numbering, zeros * np.nan)),
            "row": dataset.rows[each.rows],
            "truth": Column("truth", each.truth, self.classes),
            "predicted": Column("predicted", each.decisions, self.classes),
            **{f"p_{name}": p for name, p in zip(self.classes, each.probabilities, strict=True)},
        }
        write_rows(file, columns, header=not file.tell())

    def _write_tables(self, results: Record) -> None:
        confusion = [
            {
                "model": each["model"],
                "split": each["split"],
                "truth": truth,
                "predicted": called,
                "rows": n,
            }
            for each in results["confusion"]
            for truth, counts in zip(self.classes, each["counts"], strict=True)
            for called, n in zip(self.classes, counts, strict=True)
        ]
        for name in ("summary", "per_class", "comparisons"):
            write_csv(self.folder / f"{name}.csv", results[name])
        write_csv(self.folder / "confusion.csv", confusion)
        write_csv(self.folder / "subgroups.csv", results["subgroups"], _SUBGROUP_COLUMNS)
        scoring = {"chosen": results["chosen"], "models": list(self.study["models"])}
        write_json(
            self.folder / "scoring.json",
            scoring | {"classes": self.classes, "costs": self.study["costs"]},
        )
        write_json(self.folder / "results.json", results)
