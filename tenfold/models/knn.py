"""`kind: knn`: nearest neighbours, with k tuned and features eliminated inside the part."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np

from tenfold.core.preparation import Matrix, Preparation
from tenfold.core.storage import Record, inert, read_csv
from tenfold.core.table import Table
from tenfold.data.dataset import Dataset
from tenfold.errors import TenfoldError
from tenfold.knn.elimination import eliminate
from tenfold.knn.search import Search
from tenfold.knn.sweep import Choice, Tuning, best_place
from tenfold.knn.votes import vote_shares, voters
from tenfold.models.base import Fitted, Model, Options, Protocol, Shape
from tenfold.study.parts import assign_folds


@dataclass(frozen=True)
class KNNOptions(Options):
    k: int | None = field(default=None, metadata={"ge": 1})
    k_max: int = field(default=100, metadata={"ge": 1})
    tuning_folds: int = field(default=5, metadata={"ge": 2, "le": 10_000})
    scale: bool = True
    distance: Literal["euclidean", "manhattan"] = "euclidean"
    weights: Literal["uniform", "distance"] = "uniform"
    eliminate: float | bool | None = field(default=None, metadata={"ge": 0, "le": 1})

    def resolve(self, folder: Path) -> Self:
        if isinstance(self.eliminate, bool):
            return replace(self, eliminate=0.95 if self.eliminate else None)
        return self

    @property
    def steps(self) -> tuple[str, ...]:
        if self.eliminate is not None:
            return ("sweep", "elimination")
        return ("sweep",) if self.k is None else ()

    @property
    def has_figure(self) -> bool:
        return self.k is None

    @property
    def protocol_keys(self) -> tuple[str, ...]:
        return ("seed", "metric", "shuffle", "stratify") if self.steps else ()

    @property
    def rules(self) -> dict[str, bool]:
        return {"manhattan": self.distance == "manhattan", "weighted": self.weights == "distance"}

    def seconds(self, shape: Shape) -> float:
        search = 2e-11 * shape.rows**2 * (shape.columns + 5) + 1e-5 * shape.rows
        if self.eliminate is not None:
            return shape.columns * (search / 2 + 1e-6 * shape.rows * shape.columns)
        return search if self.k is None else search / 8


def sweep_table(options: KNNOptions, training: Dataset, protocol: Protocol) -> list[Record]:
    """For each k, the accuracy on training rows and on validation rows."""
    tuning, matrix = _tuning(options, training, protocol), Matrix.of(training.features)
    return [
        {"k": choice.k, "train_accuracy": train} | _cells(choice, protocol.metric)
        for choice, train in zip(
            tuning.sweep(matrix), tuning.training_accuracy(matrix), strict=True
        )
    ]


def elimination_table(options: KNNOptions, training: Dataset, protocol: Protocol) -> list[Record]:
    """The steps from all features down, each with the feature that went and the best k."""
    names, tuning = training.feature_names, _tuning(options, training, protocol)
    full = _best_k(options, training, protocol)
    steps = eliminate(
        Matrix.of(training.features), tuning, full, options.eliminate or 0, protocol.seed
    )
    return [
        {"features": len(names) - index, "removed": "" if removed is None else names[removed]}
        | _cells(choice, protocol.metric)
        for index, (removed, choice) in enumerate(steps)
    ]


def _tuning(options: KNNOptions, training: Dataset, protocol: Protocol) -> Tuning:
    labels, groups = training.target.values, training.groups
    folds = min(options.tuning_folds, len(labels if groups is None else np.unique(groups)))
    if folds < 2:
        raise TenfoldError("k cannot be tuned on 1 sample or group. Set `k`, or use more folds.")
    random = np.random.RandomState(protocol.seed) if protocol.shuffle else None
    assignment = assign_folds(labels, groups, folds, protocol.stratify, random)
    ks = range(options.k or 1, (options.k or options.k_max) + 1)
    return Tuning(
        labels,
        assignment,
        ks,
        protocol.metric,
        options.scale,
        threads=protocol.threads,
        **options.rules,
    )


def _best_k(options: KNNOptions, training: Dataset, protocol: Protocol) -> Choice:
    if "sweep" in protocol.step_files:
        choices = [_choice(row, protocol.metric) for row in read_csv(protocol.step_files["sweep"])]
    else:
        choices = _tuning(options, training, protocol).sweep(Matrix.of(training.features))
    return choices[best_place(choices, protocol.metric)]


def _best_step(
    options: KNNOptions, training: Dataset, protocol: Protocol
) -> tuple[list[str], Choice]:
    """The features and the k of the best step. A tie goes to fewer features."""
    done = protocol.step_files.get("elimination")
    rows = read_csv(done) if done else elimination_table(options, training, protocol)
    choices = [_choice(row, protocol.metric) for row in rows]
    best = len(rows) - 1 - best_place(choices[::-1], protocol.metric)
    removed = {inert(row["removed"]) for row in rows[1 : best + 1]}
    return [name for name in training.feature_names if inert(name) not in removed], choices[best]


def _cells(choice: Choice, metric: str) -> Record:
    return {"k": choice.k, "cv_accuracy": choice.accuracy, f"cv_{metric}": choice.score}


def _choice(row: Record, metric: str) -> Choice:
    return Choice(int(row["k"]), float(row["cv_accuracy"]), float(row[f"cv_{metric}"]))


class KNN(Model):
    kind = "knn"
    options_type = KNNOptions
    title = "k-nearest neighbours"
    complexity: ClassVar = {
        "learning": "O(n² d + n k c) for all k at once; d times that with elimination",
        "scoring": "O(n d)",
        "space": "O(n d + n k)",
    }
    parallel = True
    faster = "set its `k`, switch `eliminate` off, or leave it out of `models:`"

    @classmethod
    def fit(cls, options: KNNOptions, training: Dataset, protocol: Protocol) -> Fitted:
        names, choice = training.feature_names, None
        if "elimination" in options.steps:
            names, choice = _best_step(options, training, protocol)
        elif options.steps:
            choice = _best_k(options, training, protocol)
        matrix = Matrix.of(training.table.select(names))
        preparation = Preparation.fit(matrix, options.scale)
        arrays = {
            "points": preparation.filled(matrix.values),
            "labels": training.target.values,
            "rows": training.rows,
            **preparation._asdict(),
        }
        k = min(choice.k if choice else options.k or 1, len(matrix.values))
        return Fitted(names, {"k": k, "peak": choice and choice.accuracy}, arrays)

    @cached_property
    def _search(self) -> Search:
        preparation = Preparation.among(self.arrays)
        points, labels = self.arrays["points"], self.arrays["labels"]
        return Search(points, labels, len(self.classes), preparation, **self.options.rules)

    def probabilities(self, table: Table) -> np.ndarray:
        if not table.rows:
            return np.zeros((len(self.classes), 0))
        shares = replace(self._search, threads=self.threads).map(
            lambda neighbours: vote_shares(neighbours, **self.options.rules)[:, -1].copy(),
            Matrix.of(table).values,
            self.details["k"],
        )
        return shares.round(12)  # equal shares stay equal, whatever ties they came from

    def explain(self, table: Table, decisions: np.ndarray) -> dict[str, np.ndarray]:
        """The training rows that voted, nearest first, each with its class and its share."""
        rows, labels = self.arrays["rows"], self.arrays["labels"]
        told = [
            "; ".join(
                f"row {rows[point]} ({self.classes[labels[point]]}, {share:.3g})"
                for point, share in zip(
                    *voters(self._search, query, self.details["k"]), strict=True
                )
            )
            for query in Matrix.of(self.align(table)).values
        ]
        return {"neighbours": np.array(told, object)}

    def describe(self) -> Record:
        options, chosen = self.options, {}
        method = (
            f"k-nearest neighbours with {options.distance.title()} distance and "
            f"{options.weights} weights on {Preparation.described(options.scale)}, with k "
        )
        if options.k is None:
            method += f"tuned between 1 and at most {options.k_max} "
            method += f"by {options.tuning_folds}-fold cross-validation"
            chosen["k"] = self.details["k"]
        else:
            method += f"fixed at {self.details['k']}"
        if options.eliminate is not None:
            method += (
                ", and features eliminated one at a time by decision-tree importance until one was "
                f"left or accuracy fell under {options.eliminate:g} of that with all"
            )
            chosen["features"] = len(self.features)
        return {"method": method, "chosen": chosen, "peak": self.details["peak"]}
