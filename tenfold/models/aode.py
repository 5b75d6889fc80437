"""`kind: aode`."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tenfold.bayes import aode
from tenfold.core.storage import Record
from tenfold.core.table import Table
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Protocol, Shape
from tenfold.models.discrete import DiscreteModel, SmoothingOptions, bin_training


@dataclass(frozen=True)
class AODEOptions(SmoothingOptions):
    has_graph: ClassVar = False  # it averages many

    def seconds(self, shape: Shape) -> float:
        return super().seconds(shape) + 3e-10 * shape.rows * shape.columns**2 * shape.classes


class AODE(DiscreteModel):
    kind = "aode"
    options_type = AODEOptions
    title = "Averaged one-dependence estimators"
    complexity: ClassVar = {"learning": "O(n d²)", "scoring": "O(c d²)", "space": "O(c d² s²)"}

    @classmethod
    def fit(cls, options: AODEOptions, training: Dataset, protocol: Protocol) -> Fitted:
        counts, features, details = bin_training(training, training.feature_names)
        names = tuple(features)
        pairs = counts.pairs(training.target_name, names, names) if names else np.zeros(0)
        return Fitted(features, details, {"pairs": pairs.astype(np.int32)})

    def log_probabilities(self, table: Table) -> np.ndarray:
        codes = np.array(list(self.codes(table).values())).reshape(len(self.features), table.rows)
        sizes = [len(self.details["states"][name]) for name in self.features]
        return aode.classify(
            self.arrays["pairs"], self.class_counts, sizes, self.options.alpha, codes
        )

    def describe(self) -> Record:
        method = f"averaged one-dependence estimators, with {self.options.smoothing}{self.binning}"
        return {"method": method}
