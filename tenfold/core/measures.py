"""The measures. One entry of `MEASURES` gives a measure to tuning, the tables and the report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from tenfold.core.decisions import NOISE
from tenfold.core.predictions import Outcomes, Predictions
from tenfold.core.scores import confusion, known_mean, overall, placements, ratio


class Measured(NamedTuple):
    """A measure on one repeat. To first order, its error is the sum of the rows' influences."""

    value: float
    by_fold: np.ndarray
    influence: np.ndarray
    counted: np.ndarray  # the rows that it rests on; for a mean over classes, the rarest class's


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    title: str  # as it stands inside a sentence
    lower_is_better: bool = False
    percent: bool = False
    # Its range, which settles the form of its interval. A share and a mean over classes lie
    # between 0 and 1, and a loss has no upper end.
    range: Literal["share", "mean over classes", "loss"] = "share"
    needs: Literal["decisions", "probabilities", "costs"] = "decisions"

    def of(self, each: Predictions) -> Measured:
        raise NotImplementedError

    def by_class(self, each: Outcomes) -> np.ndarray:
        """One fold's score as (..., classes), for tuning. Decisions may be (settings, rows)."""
        raise NotImplementedError

    def better(self, value: float, than: float) -> bool:
        return value < than if self.lower_is_better else value > than

    def first_best(self, values: Sequence[float] | np.ndarray) -> int:
        """The place of the first of the best values. Rounding noise is no difference."""
        merit = np.nan_to_num(np.multiply(values, -1 if self.lower_is_better else 1), nan=-np.inf)
        return int(np.argmax(merit >= merit.max() - NOISE))


@dataclass(frozen=True, kw_only=True)
class RowMean(Measure):
    """The mean of a score that each row has."""

    score: Callable[[Outcomes], np.ndarray]

    def of(self, each: Predictions) -> Measured:
        scores = self.score(each)
        by_fold = np.array([scores[fold].mean() for fold in each.fold_slices])
        everyone = np.ones(len(scores), bool)
        return Measured(by_fold.mean(), by_fold, _share(scores, everyone)[1], everyone)

    def by_class(self, each: Outcomes) -> np.ndarray:
        return self.score(each).mean(axis=-1, keepdims=True)


@dataclass(frozen=True, kw_only=True)
class ClassMean(Measure):
    """The mean over classes of a class's hits, as a share of `base(true rows, called rows)`."""

    base: Callable[[np.ndarray, np.ndarray], np.ndarray]
    range: Literal["mean over classes"] = "mean over classes"

    def of(self, each: Predictions) -> Measured:
        """The mean over folds if each holds every class, and otherwise over all rows together."""
        by_fold, together = self._rates(each.confusions), self._rates(each.confusions.sum(axis=0))
        labels = np.flatnonzero(~np.isnan(together))
        influence = np.zeros(len(each.truth))
        for label in labels:
            true, called = each.truth == label, each.decisions == label
            base = self.base(true.astype(float), called)
            influence += _share(true & called, base)[1] / len(labels)
        complete = each.confusions.sum(axis=2)[:, labels].all()
        value = float(overall(by_fold if complete else [together]))
        return Measured(value, known_mean(by_fold, -1), influence, _rarest(each))

    def by_class(self, each: Outcomes) -> np.ndarray:
        return self._rates(confusion(each.truth, each.decisions, each.classes))

    def _rates(self, counts: np.ndarray) -> np.ndarray:
        hits = counts.diagonal(axis1=-2, axis2=-1)
        return ratio(hits, self.base(counts.sum(axis=-1), counts.sum(axis=-2)))


@dataclass(frozen=True, kw_only=True)
class AreaUnderROC(Measure):
    """Each class against the rest (DeLong et al. 1988)."""

    range: Literal["mean over classes"] = "mean over classes"
    needs: Literal["probabilities"] = "probabilities"

    def of(self, each: Predictions) -> Measured:
        """Rows are ranked within their fold, as each fold has its own model."""
        by_fold = np.full((len(each.fold_slices), each.classes), np.nan)
        influence = np.zeros(len(each.truth))
        for label in range(1, 2) if each.classes == 2 else range(each.classes):
            positive, scores = each.truth == label, each.probabilities[label]
            places = [placements(scores[fold], positive[fold]) for fold in each.fold_slices]
            by_fold[:, label] = [fold.mean() for fold in places]
            place = np.concatenate(places)
            for side in (positive & ~np.isnan(place), ~positive & ~np.isnan(place)):
                if side.any():
                    influence[side] += (place[side] - place[side].mean()) / side.sum()
        ranked = int((~np.isnan(by_fold)).any(axis=0).sum())
        if not ranked and len(by_fold) > 1:  # no fold holds two classes, as in leave-one-out
            return self.of(each.pooled())._replace(by_fold=by_fold[:, 0])
        value = float(overall(by_fold))
        return Measured(value, known_mean(by_fold, -1), influence / max(ranked, 1), _rarest(each))

    def by_class(self, each: Outcomes) -> np.ndarray:
        classes = enumerate(each.probabilities)
        return np.array([placements(scores, each.truth == c).mean() for c, scores in classes])


@dataclass(frozen=True, kw_only=True)
class ClassRate(Measure):
    """How often one class is rightly told from the rest, among the rows that `among` picks."""

    among: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of the true rows and the called ones
    label: int = 0
    percent: bool = True

    def for_class(self, label: int) -> "ClassRate":
        return replace(self, label=label)

    def of(self, each: Predictions) -> Measured:
        true, called = each.truth == self.label, each.decisions == self.label
        counted = self.among(true, called)
        value, influence = _share(counted & (true == called), counted)
        return Measured(value, np.zeros(0), influence, counted)


def _share(top: np.ndarray, bottom: np.ndarray) -> tuple[float, np.ndarray]:
    """One sum over another, and each row's influence on it."""
    total = float(bottom.sum()) or np.nan
    value = top.sum() / total
    return value, (top - value * bottom) / total


def _rarest(each: Predictions) -> np.ndarray:
    counts = np.bincount(each.truth)
    return each.truth == np.where(counts > 0, counts, np.inf).argmin()


def _squared_errors(each: Outcomes) -> np.ndarray:
    """Summed over classes, and halved for two classes, as is the custom."""
    errors = sum((p - (each.truth == label)) ** 2 for label, p in enumerate(each.probabilities))
    return np.divide(errors, 2 if each.classes == 2 else 1)


def _surprise(each: Outcomes) -> np.ndarray:
    """A probability of zero counts as the machine's epsilon, as in scikit-learn."""
    given = each.probabilities[each.truth, np.arange(len(each.truth))]
    return np.abs(np.log(np.clip(given, np.finfo(float).eps, 1)))


def _cost(each: Outcomes) -> np.ndarray:
    costs = 1 - np.eye(each.classes) if each.costs is None else each.costs
    return costs[each.truth, each.decisions]


def _loss(
    name: str, title: str, score: Callable, needs: Literal["probabilities", "costs"]
) -> Measure:
    return RowMean(
        name=name, title=title, score=score, needs=needs, lower_is_better=True, range="loss"
    )


MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in [
        RowMean(
            name="accuracy",
            title="accuracy",
            percent=True,
            score=lambda each: each.truth == each.decisions,
        ),
        ClassMean(
            name="balanced_accuracy",
            title="balanced accuracy",
            percent=True,
            base=lambda true, called: true,
        ),
        ClassMean(name="macro_f1", title="macro F1", base=lambda true, called: (true + called) / 2),
        AreaUnderROC(name="auc", title="AUC"),
        _loss("brier", "Brier score", _squared_errors, "probabilities"),
        _loss("log_loss", "log loss", _surprise, "probabilities"),
        _loss("cost", "cost per row", _cost, "costs"),
    ]
}
RATES = {
    rate.name: rate
    for rate in [
        ClassRate(name="sensitivity", title="sensitivity", among=lambda true, called: true),
        ClassRate(name="specificity", title="specificity", among=lambda true, called: ~true),
        ClassRate(name="ppv", title="PPV", among=lambda true, called: called),
        ClassRate(name="npv", title="NPV", among=lambda true, called: ~called),
    ]
}
ACCURACY = MEASURES["accuracy"]

if TYPE_CHECKING:
    Metric = str
else:  # the measures that can choose a model
    Metric = Literal[*(name for name, each in MEASURES.items() if each.needs != "costs")]


def measure_named(name: str) -> Measure:
    return MEASURES.get(name) or RATES[name]
