"""From every part's predictions to a study's results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tenfold.core.decisions import cost_matrix, preference
from tenfold.core.measures import MEASURES
from tenfold.core.predictions import Predictions
from tenfold.core.storage import open_arrays, replacing
from tenfold.core.table import Column, Table
from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.evaluation.checks import check_baseline, check_data
from tenfold.evaluation.description import describe_data, subgroups
from tenfold.evaluation.estimates import Estimate
from tenfold.evaluation.files import write_predictions, write_tables
from tenfold.evaluation.portraits import describe_model, portray, shared_exhibits
from tenfold.evaluation.ranking import Ranking
from tenfold.evaluation.records import ExternalAccount, Provenance
from tenfold.evaluation.results import Results
from tenfold.evaluation.scorecard import Scorecard
from tenfold.models.base import Model
from tenfold.models.baseline import BASELINE, Baseline
from tenfold.models.predictor import Prediction, Predictor, save_predictors
from tenfold.models.saved import PREDICTIONS_FILE, part_folder
from tenfold.study.options import Options, Tuning
from tenfold.study.parts import FINAL, Part, Split
from tenfold.study.settings import Settings


class _Tested(NamedTuple):
    """What every model's predictions for a part share."""

    name: str
    rows: np.ndarray
    training_rows: int
    baseline: Predictor  # whose rule is also that of every model of the part


@dataclass
class Summary:
    folder: Path  # the study's results
    settings: Settings
    dataset: Dataset
    split: Split
    external: Path | None

    def write(self, provenance: Provenance, left_out: list[str]) -> None:
        with replacing(self.folder / "predictions.csv") as draft, draft.open("wb") as file:
            results = self._evaluate(file, provenance, left_out)
        write_tables(self.folder, results)
        models, costs = list(results.models), self.settings.costs
        save_predictors(
            self.folder, models, results.chosen, results.classes, costs, results.positive
        )
        results.save(self.folder / "results.json")

    def _evaluate(self, file: BinaryIO, provenance: Provenance, left_out: list[str]) -> Results:
        scores = {name: self._cross_validate(name, file) for name in self.settings.models}
        baseline = self._repeats(
            lambda part: part.baseline.probabilities(Table([], len(part.rows)))
        )
        ranking = Ranking(
            scores | {BASELINE: self._card.add(BASELINE, "cv", baseline)},
            MEASURES[self.settings.metric],
            len(baseline[0].rows) / baseline[0].training_rows,
        )
        training = self.dataset.take(self.split.pool) if len(self.split.holdout) else self.dataset
        described = {
            name: describe_model(self.folder, name, training, self.settings, each["accuracy"].value)
            for name, each in scores.items()
        }
        portraits = {name: portray(each) for name, each in described.items()}
        chosen = ranking.best(portraits.values())
        external = self._validate(chosen, described[chosen].model, file)
        weak = [name for name in scores if not ranking.beats_baseline(name)]
        return Results(
            name=self.folder.name,
            study=self.settings,
            data=describe_data(self.dataset, self.split, self.settings),
            classes=list(self._classes),
            chosen=chosen,
            summary=self._card.summary,
            checks=[
                *check_data(self.dataset, self.split),
                *check_baseline(weak, ranking.yardstick),
                *(check for each in portraits.values() for check in each.checks),
            ],
            provenance=provenance,
            positive=self._card.positive,
            costs=None if self._costs is None else self._costs.tolist(),
            external=external,
            left_out=left_out,
            models=portraits,
            shared_exhibits=list(shared_exhibits(list(described.values()))),
            per_class=self._card.per_class,
            confusion=self._card.confusion,
            comparisons=ranking.comparisons,
            subgroups=self._card.subgroups,
            curves=self._card.curves,
        )

    def _cross_validate(self, model: str, file: BinaryIO) -> dict[str, Estimate]:
        repeats = self._repeats(partial(self._saved_probabilities, model))
        write_predictions(file, model, "cv", repeats, self.dataset)
        self._card.add_curves(model, repeats)
        for column in self._subgroups:
            self._card.add_subgroups(model, repeats, column)
        return self._card.add(model, "cv", repeats)

    def _validate(self, chosen: str, model: Model, file: BinaryIO) -> ExternalAccount | None:
        """Score the chosen model, and no other, on the holdout and on the external table."""
        predictor = Predictor(model, self._classes, self._costs)
        tests = {"holdout": self.dataset.take(np.sort(self.split.holdout))}
        if self.external:
            features, layout = list(model.features), self.settings.external_layout
            tests["external"] = read_external(self.external, self.dataset, features, layout)
        for split, test in tests.items():
            if test.table.rows:
                rows, predicted = np.arange(test.table.rows), predictor.predict(test.table)
                repeats = [self._gather(test, [rows], [predicted], len(self.split.pool))]
                write_predictions(file, chosen, split, repeats, test)
                self._card.add(chosen, split, repeats)
        return ExternalAccount(**tests["external"].account) if self.external else None

    def _repeats(self, probabilities: Callable[[_Tested], np.ndarray]) -> list[Predictions]:
        def predictions(parts: list[_Tested]) -> Iterator[Prediction]:
            for part in parts:
                given = probabilities(part)
                yield Prediction(given, part.baseline.rule.decide(given))

        return [
            self._gather(
                self.dataset,
                [part.rows for part in parts],
                list(predictions(parts)),
                sum(part.training_rows for part in parts),
            )
            for parts in self._parts
        ]

    def _gather(
        self,
        dataset: Dataset,
        rows_by_part: Sequence[np.ndarray],
        predictions: Sequence[Prediction],
        training_rows: int,
    ) -> Predictions:
        rows, sizes = np.concatenate(rows_by_part), list(map(len, rows_by_part))
        return Predictions(
            truth=dataset.target.values[rows],
            decisions=np.concatenate([each.decisions for each in predictions]),
            probabilities=np.concatenate([each.probabilities for each in predictions], axis=1),
            costs=self._costs,
            rows=rows,
            folds=np.arange(len(sizes), dtype=np.int16).repeat(sizes),
            groups=None if dataset.groups is None else dataset.groups[rows],
            training_rows=training_rows,
        )

    def _saved_probabilities(self, model: str, part: _Tested) -> np.ndarray:
        with open_arrays(part_folder(self.folder, model, part.name) / PREDICTIONS_FILE) as (
            _,
            saved,
        ):
            return saved["probabilities"]

    @cached_property
    def _parts(self) -> list[list[_Tested]]:
        return [[self._tested(self.split.part(n)) for n in names] for names in self.split.repeats]

    def _tested(self, part: Part) -> _Tested:
        """The baseline needs only the classes, so it is learned here and takes no jobs."""
        labels = self.dataset.table.select([self.dataset.target_name])
        training = replace(self.dataset, table=labels, feature_names=[]).take(part.training)
        baseline = Baseline.learn(Options(), training, Tuning())
        predictor = Predictor(baseline, self._classes, self._costs)
        return _Tested(part.name, part.test, len(part.training), predictor)

    @cached_property
    def _card(self) -> Scorecard:
        positive = self.settings.positive
        if positive is None and len(self._classes) == 2:
            counts = self.dataset.target.take(self.split.part(FINAL).training).counts()
            positive = self._classes[preference(counts)[0]]
        return Scorecard(self._classes, positive)

    @cached_property
    def _subgroups(self) -> list[Column]:
        return list(subgroups(self.dataset, self.settings.subgroups))

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.dataset.target.labels

    @cached_property
    def _costs(self) -> np.ndarray | None:
        return cost_matrix(self.settings.costs, self._classes)
