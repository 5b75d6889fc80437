"""`kind: naive_bayes`."""

from tenfold.bayes.structure import naive_bayes
from tenfold.core.references import NAIVE_BAYES
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted
from tenfold.models.description import Complexity
from tenfold.models.discrete import NetworkModel, SmoothingOptions, bin_training
from tenfold.models.graph_description import STATES, describe_counting
from tenfold.models.tables_description import TablesDescription
from tenfold.study.options import Tuning


class NaiveBayes(NetworkModel):
    kind = "naive_bayes"
    options_type = SmoothingOptions

    @classmethod
    def fit(cls, options: SmoothingOptions, training: Dataset, tuning: Tuning) -> Fitted:
        binned = bin_training(training, training.feature_names)
        parents = naive_bayes(training.target_name, binned.features)
        return cls.fit_tables(binned, parents, options.alpha)

    class Description(TablesDescription):
        title = "Naive Bayes"
        complexity = Complexity("O(n d)", "O(c d)", "O(c d s)", (STATES,))
        sources = (NAIVE_BAYES,)

        @property
        def method(self) -> str:
            return f"naive Bayes, {describe_counting(self.model)}"
