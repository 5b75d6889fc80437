"""`kind: logistic`: penalised logistic regression, the reference that others are measured against.

Scikit-learn fits it. It is kept as plain weights, so scoring needs only NumPy.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from tenfold.core.drawings import Weights
from tenfold.core.exhibits import Exhibit, FigureExhibit
from tenfold.core.preparation import Matrix, Preparation
from tenfold.core.table import Table
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Model
from tenfold.models.description import Complexity, ModelDescription, describe_preparation
from tenfold.models.graph_description import STATES
from tenfold.study.options import Options, Shape, Tuning


@dataclass(frozen=True)
class LogisticOptions(Options):
    C: float = field(default=1.0, metadata={"gt": 0})

    def figures(self, model: str) -> list[str]:
        return [f"model-{model}"]

    def seconds(self, shape: Shape) -> float:
        return 1.5 + 2e-7 * shape.rows * shape.columns * shape.classes


class Logistic(Model):
    kind = "logistic"
    options_type = LogisticOptions

    @classmethod
    def fit(cls, options: LogisticOptions, training: Dataset, tuning: Tuning) -> Fitted:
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

    def without_each(self, table: Table, informed: np.ndarray) -> Iterator[np.ndarray]:
        preparation, values = Preparation.among(self.arrays), Matrix.of(table).values
        known, unknown = preparation.terms(values), preparation.terms(values[:1] * np.nan)
        for column in range(len(table.names)):
            added, filled = (
                self.arrays["slopes"].take(places[:, column], axis=1) * terms[:, column]
                for places, terms in (known, unknown)
            )
            yield informed - added + filled

    class Description(ModelDescription):
        title = "Logistic regression"
        complexity = Complexity(
            "O(n c d) per iteration", "O(c d)", "O(n d) to learn; O(c d s) saved", (STATES,)
        )

        @property
        def method(self) -> str:
            return (
                f"logistic regression with an L2 penalty (C = {self.model.options.C:g}) on "
                f"{describe_preparation(scale=True)}"
            )

        def exhibits(self) -> Iterator[Exhibit]:
            terms = [
                term
                for name, states in self.model.features.items()
                for term in ([name] if states is None else [f"{name} = {s}" for s in states])
            ]
            slopes = zip(self.model.classes, self.model.arrays["slopes"].tolist(), strict=True)
            yield FigureExhibit(
                self.figure,
                f"The weights of {self.quoted}",
                "A number’s weight is for a rise of one standard deviation, and a category’s for "
                "being in it. Correlated features share their weight, and no weight shows a cause.",
                Weights(self.name, terms, dict(slopes)),
            )
