"""`kind: tan`."""

from dataclasses import dataclass
from typing import ClassVar

from tenfold.bayes.structure import tan
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Protocol, Shape
from tenfold.models.discrete import NetworkModel, SmoothingOptions, bin_training


@dataclass(frozen=True)
class TANOptions(SmoothingOptions):
    def seconds(self, shape: Shape) -> float:
        return super().seconds(shape) + shape.columns**2 * (
            2e-10 * shape.rows + 1e-7 * shape.classes
        )


class TAN(NetworkModel):
    kind = "tan"
    options_type = TANOptions
    title = "Tree-augmented naive Bayes"
    structure = (
        "tree-augmented naive Bayes (the maximum spanning tree of conditional mutual information)"
    )
    complexity: ClassVar = {
        "learning": "O(n d² + c d² s²)",
        "scoring": "O(c d); O(c d s²) with gaps",
        "space": "O(d² + c d s²)",
    }

    @classmethod
    def fit(cls, options: TANOptions, training: Dataset, protocol: Protocol) -> Fitted:
        binned = bin_training(training, training.feature_names)
        parents = tan(binned.counts, training.target_name, binned.features)
        return cls.fit_tables(binned, parents, options.alpha)
