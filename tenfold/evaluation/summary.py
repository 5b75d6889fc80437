"""From every fold's predictions to a study's tables, and the one record that the report reads."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tenfold.core.decisions import BASELINE, cost_matrix, decide, preference
from tenfold.core.storage import Record, open_arrays, replacing, write_csv, write_json
from tenfold.core.table import Column
from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.data.writing import write_rows
from tenfold.evaluation import checks
from tenfold.evaluation.description import describe_data, subgroups
from tenfold.evaluation.estimates import Estimate
from tenfold.evaluation.portraits import portray
from tenfold.evaluation.predictions import Predictions
from tenfold.evaluation.ranking import Ranking
from tenfold.evaluation.scorecard import Scorecard
from tenfold.models import MODEL_FILE, load_model
from tenfold.study.parts import FINAL, Split, part_names


class _Fold(NamedTuple):
    rows: np.ndarray
    probabilities: np.ndarray
    training_counts: np.ndarray  # of each class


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
        models = self._portraits()
        with replacing(self.folder / "predictions.csv") as draft, draft.open("wb") as file:
            names = [*self.study["models"], BASELINE]
            scores = {name: self._cross_validate(name, file) for name in names}
            ranking = Ranking(scores, self.study["metric"], self.split.folds)
            chosen = ranking.best(models)
            external = self._validate(chosen, file)
        strong = [name for name in self.study["models"] if ranking.beats_baseline(name)]
        results = {
            "name": self.folder.name,
            "study": self.study,
            "provenance": provenance,
            "data": describe_data(self.dataset, self.split, self.study),
            "external": external,
            "models": models,
            "chosen": chosen,
            "comparisons": ranking.comparisons,
            "checks": [
                *checks.check_data(self.dataset, self.split),
                *checks.check_models(models, strong, ranking.yardstick),
            ],
            "by_fold": ranking.by_fold(),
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
        starts = range(0, len(self.parts), self.split.folds)
        by_repeat = (self.parts[start : start + self.split.folds] for start in starts)
        repeats = [
            self._predictions(model, self.dataset, [self._fold(model, part) for part in parts])
            for parts in by_repeat
        ]
        for number, each in enumerate(repeats):
            self._write_predictions(file, model, "cv", number, each, self.dataset)
        if model != BASELINE:
            self.card.add_curves(model, repeats)
            for column in subgroups(self.dataset, self.study["subgroups"]):
                self.card.add_subgroups(model, repeats, column)
        return self.card.add(model, "cv", repeats)

    def _fold(self, model: str, part: str) -> _Fold:
        rows, counts = self.split.rows(part)[1], self._class_counts(part)
        if model == BASELINE:
            return _Fold(rows, (counts / counts.sum())[:, None].repeat(len(rows), axis=1), counts)
        with open_arrays(self.folder / "models" / model / part / "predictions.npz") as (_, saved):
            return _Fold(rows, saved["probabilities"], counts)

    def _predictions(self, model: str, dataset: Dataset, folds: list[_Fold]) -> Predictions:
        costs = None if model == BASELINE else self.card.costs
        rows = np.concatenate([fold.rows for fold in folds])
        return Predictions(
            rows,
            np.arange(len(folds), dtype=np.int16).repeat([len(fold.rows) for fold in folds]),
            dataset.target.values[rows],
            np.concatenate([decide(f.probabilities, f.training_counts, costs) for f in folds]),
            np.concatenate([fold.probabilities for fold in folds], axis=1),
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
                probabilities = model.predict(test.table, self.classes)
                fold = _Fold(np.arange(test.table.rows), probabilities, self._class_counts(FINAL))
                predictions = self._predictions(chosen, test, [fold])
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
        self.card.write(self.folder)
        write_csv(self.folder / "comparisons.csv", results["comparisons"])
        scoring = {"chosen": results["chosen"], "models": list(self.study["models"])}
        write_json(
            self.folder / "scoring.json",
            scoring | {"classes": self.classes, "costs": self.study["costs"]},
        )
        write_json(self.folder / "results.json", results)
