"""`kind: logistic`: penalised logistic regression, the reference that others are measured against.

Scikit-learn fits it. It is kept as plain weights, so scoring needs only NumPy.
"""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from tenfold.core.preparation import Matrix, Preparation
from tenfold.core.storage import Record
from tenfold.core.table import Table
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Model, Options, Protocol, Shape


@dataclass(frozen=True)
class LogisticOptions(Options):
    C: float = field(default=1.0, metadata={"gt": 0})

    @property
    def has_figure(self) -> bool:
        return True

    def seconds(self, shape: Shape) -> float:
        return 1.5 + 2e-7 * shape.rows * shape.columns * shape.classes


class Logistic(Model):
    kind = "logistic"
    options_type = LogisticOptions
    title = "Logistic regression"
    complexity: ClassVar = {
        "learning": "O(n c d) per iteration",
        "scoring": "O(c d)",
        "space": "O(n d) to learn; O(c d s) saved",
    }

    @classmethod
    def fit(cls, options: LogisticOptions, training: Dataset, protocol: Protocol) -> Fitted:
        from scipy.sparse import csr_array
        from sklearn.linear_model import LogisticRegression

        matrix = Matrix.of(training.features)
        preparation = Preparation.fit(matrix, scale=True)
        places, values = preparation.terms(matrix.values)
        classes, width = len(training.target.labels), np.maximum(matrix.states, 1).sum()
        slopes, intercepts = np.zeros((classes, width)), np.zeros(classes)
        encoded = values
        if matrix.states.any():  # one-hot columns are mostly zeros
            starts = np.arange(0, values.size + 1, values.shape[1])
            encoded = csr_array((values.ravel(), places.ravel(), starts), (len(values), width))
        if classes > 1:
            # Newton steps reach the optimum itself, so the order of the rows leaves no trace.
            regression = LogisticRegression(C=options.C, solver="newton-cg", tol=1e-10)
            regression.fit(encoded, training.target.values)
            rows = len(regression.intercept_)  # two classes have one: the second against the first
            slopes[-rows:], intercepts[-rows:] = regression.coef_, regression.intercept_
        arrays = {"slopes": slopes, "intercepts": intercepts, **preparation._asdict()}
        return Fitted(training.feature_names, {}, arrays)

    def log_probabilities(self, table: Table) -> np.ndarray:
        places, values = Preparation.among(self.arrays).terms(Matrix.of(table).values)
        scores = self.arrays["intercepts"][:, None].repeat(table.rows, axis=1)
        for place, value in zip(places.T, values.T, strict=True):
            scores += self.arrays["slopes"].take(place, axis=1) * value
        return scores - np.logaddexp.reduce(scores)

    def describe(self) -> Record:
        terms = [
            term
            for name, states in self.features.items()
            for term in ([name] if states is None else [f"{name} = {state}" for state in states])
        ]
        slopes = dict(zip(self.classes, self.arrays["slopes"].tolist(), strict=True))
        return {
            "method": f"logistic regression with an L2 penalty (C = {self.options.C:g}) on "
            f"{Preparation.described(scale=True)}",
            "weights": {"terms": terms, "by_class": slopes},
        }
