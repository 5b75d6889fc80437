"""`kind: naive_bayes`."""

from typing import ClassVar

from tenfold.bayes.structure import naive_bayes
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Protocol
from tenfold.models.discrete import NetworkModel, SmoothingOptions, bin_training


class NaiveBayes(NetworkModel):
    kind = "naive_bayes"
    options_type = SmoothingOptions
    title = "Naive Bayes"
    structure = "naive Bayes"
    complexity: ClassVar = {"learning": "O(n d)", "scoring": "O(c d)", "space": "O(c d s)"}

    @classmethod
    def fit(cls, options: SmoothingOptions, training: Dataset, protocol: Protocol) -> Fitted:
        binned = bin_training(training, training.feature_names)
        parents = naive_bayes(training.target_name, binned.features)
        return cls.fit_tables(binned, parents, options.alpha)
