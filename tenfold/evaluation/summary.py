"""From every part's predictions to a study's results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from tenfold.core.decisions import DecisionRule, cost_matrix, positive_class
from tenfold.core.measures import MEASURES, Measure
from tenfold.core.predictions import Predictions
from tenfold.core.storage import open_arrays, replacing
from tenfold.core.table import Column, Table
from tenfold.data.dataset import Dataset
from tenfold.data.external import read_external
from tenfold.evaluation.checks import check_baseline, check_data
from tenfold.evaluation.description import describe_data, subgroups
from tenfold.evaluation.estimates import Estimate, known
from tenfold.evaluation.files import write_predictions, write_tables
from tenfold.evaluation.portraits import describe_model, portray, shared_exhibits
from tenfold.evaluation.ranking import Ranking, compared_measures
from tenfold.evaluation.records import ExternalAccount, Provenance
from tenfold.evaluation.results import Results
from tenfold.evaluation.scorecard import Scorecard
from tenfold.evaluation.single_features import single_feature_aucs
from tenfold.models.base import Model
from tenfold.models.baseline import BASELINE, Baseline
from tenfold.models.predictor import Prediction, Predictor, save_predictors
from tenfold.models.saved import PREDICTIONS_FILE, part_folder
from tenfold.study.options import Options, Tuning
from tenfold.study.parts import FINAL, Split
from tenfold.study.settings import Settings


class _Tested(NamedTuple):
    """What every model's predictions for a part share."""

    name: str
    rows: np.ndarray
    trained: np.ndarray  # the training rows of each class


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
        training = self.dataset.take(self.split.pool) if len(self.split.holdout) else self.dataset
        baseline = self._baseline(training)
        scores[BASELINE] = self._card.add(BASELINE, "cv", baseline, self._ranked_by)
        ranking = Ranking(scores, self._measure, baseline)
        described = {
            name: describe_model(
                self.folder, name, training, self.settings, scores[name][self._measure.name].value
            )
            for name in self.settings.models
        }
        portraits = {name: portray(each) for name, each in described.items()}
        chosen = ranking.best(portraits.values())
        external = self._validate(chosen, described[chosen].model, file)
        aucs = single_feature_aucs(training)
        return Results(
            name=self.folder.name,
            study=self.settings,
            data=describe_data(self.dataset, self.split, self.settings),
            classes=list(self._classes),
            chosen=chosen,
            summary=self._card.summary,
            beats_baseline=ranking.beats_baseline(chosen),
            checks=[
                *check_data(self.dataset, self.split, aucs),
                *check_baseline(ranking, chosen),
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
            yardstick=ranking.yardstick.name,
            corrected=None if len(self.split.holdout) else known(ranking.corrected(chosen)),
            single_features=aucs,
            evened=bool(len(self.split.spared)),
            comparisons=ranking.comparisons,
            subgroups=self._card.subgroups,
            curves=self._card.curves,
        )

    def _cross_validate(self, model: str, file: BinaryIO) -> dict[str, Estimate]:
        repeats = self._repeats(partial(self._saved_prediction, model))
        write_predictions(file, model, "cv", repeats, self.dataset)
        self._card.add_curves(model, repeats)
        for column in self._subgroups:
            self._card.add_subgroups(model, repeats, column)
        return self._card.add(model, "cv", repeats, self._ranked_by)

    def _baseline(self, training: Dataset) -> list[Predictions]:
        """One answer for all folds. Learned in each, it would lean against that fold's rows."""
        labels = replace(training, table=training.table.select([training.target_name]))
        model = Baseline.learn(Options(), replace(labels, feature_names=[]), Tuning())
        predictor = Predictor(model, self._classes, self._costs)
        return self._repeats(lambda part: predictor.predict(Table([], len(part.rows))))

    def _validate(self, chosen: str, model: Model, file: BinaryIO) -> ExternalAccount | None:
        """Score the chosen model, and no other, on the holdout and on the external table."""
        predictor = Predictor(model, self._classes, self._costs)
        tests = {"holdout": self.dataset.take(np.sort(self.split.holdout))}
        if self.external:
            features, layout = list(model.features), self.settings.external_layout
            tests["external"] = read_external(self.external, self.dataset, features, layout)
        for split, test in tests.items():
            if test.table.rows:
                part = _Tested(FINAL, np.arange(test.table.rows), self._counts(self.split.pool))
                repeats = [self._gather(test, [part], [predictor.predict(test.table)])]
                write_predictions(file, chosen, split, repeats, test)
                self._card.add(chosen, split, repeats)
        return ExternalAccount(**tests["external"].account) if self.external else None

    def _repeats(self, predict: Callable[[_Tested], Prediction]) -> list[Predictions]:
        return [self._gather(self.dataset, each, list(map(predict, each))) for each in self._parts]

    def _gather(
        self, dataset: Dataset, parts: Sequence[_Tested], predictions: Sequence[Prediction]
    ) -> Predictions:
        rows = np.concatenate([part.rows for part in parts])
        return Predictions(
            truth=dataset.target.values[rows],
            decisions=np.concatenate([each.decisions for each in predictions]),
            probabilities=np.concatenate([each.probabilities for each in predictions], axis=1),
            costs=self._costs,
            rows=rows,
            folds=np.arange(len(parts), dtype=np.int16).repeat([len(part.rows) for part in parts]),
            groups=None if dataset.groups is None else dataset.groups[rows],
            trained=np.array([part.trained for part in parts]),
        )

    def _saved_prediction(self, model: str, part: _Tested) -> Prediction:
        path = part_folder(self.folder, model, part.name) / PREDICTIONS_FILE
        with open_arrays(path) as (_, saved):
            given = saved["probabilities"]
        return Prediction(given, DecisionRule(part.trained, self._costs).decide(given))

    @cached_property
    def _parts(self) -> list[list[_Tested]]:
        repeats = (map(self.split.part, names) for names in self.split.repeats)
        return [[_Tested(p.name, p.test, self._counts(p.training)) for p in its] for its in repeats]

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        return self.dataset.target.take(rows).counts()

    @property
    def _measure(self) -> Measure:
        return MEASURES[self.settings.metric]

    @property
    def _ranked_by(self) -> set[str]:
        """An estimate holds a number for each row, so only these are kept."""
        compared = compared_measures(self._measure, self._costs is not None)
        return {each.name for each in (self._measure, *compared)}

    @cached_property
    def _card(self) -> Scorecard:
        usual = positive_class(self._classes, self._counts(self.split.pool))
        return Scorecard(self._classes, self.settings.positive or usual)

    @cached_property
    def _subgroups(self) -> list[Column]:
        return list(subgroups(self.dataset, self.settings.subgroups))

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.dataset.target.labels

    @cached_property
    def _costs(self) -> np.ndarray | None:
        return cost_matrix(self.settings.costs, self._classes)
