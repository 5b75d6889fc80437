"""`kind: kdb`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from tenfold.bayes import kdb
from tenfold.bayes.graph import reverse
from tenfold.data.dataset import Dataset
from tenfold.models.base import Fitted, Options, Protocol, Shape
from tenfold.models.discrete import DiscreteModel, bin_training
from tenfold.storage import Record
from tenfold.table import Table

DEPTHS = range(6)
SMOOTHINGS = (1.0, 4.0, 16.0)


@dataclass(frozen=True)
class KDBOptions(Options):
    depth: int | None = field(default=None, metadata={"ge": 0, "le": 10})
    m: float | None = field(default=None, metadata={"gt": 0})

    def seconds(self, shape: Shape) -> float:
        return shape.columns * (2e-7 * shape.rows + 2e-10 * shape.rows * shape.columns)


class KDB(DiscreteModel):
    kind = "kdb"
    options_type = KDBOptions
    title = "k-dependence Bayes"
    complexity: ClassVar = {
        "learning": "O(n d² + n d p (c + log n))",
        "scoring": "O(d p (c + log n))",
        "space": "O(d p n) at most",
    }

    @classmethod
    def fit(cls, options: KDBOptions, training: Dataset, protocol: Protocol) -> Fitted:
        counts, features, details = bin_training(training, training.feature_names)
        depths = DEPTHS if options.depth is None else [options.depth]
        smoothings = SMOOTHINGS if options.m is None else [options.m]
        model = kdb.learn(
            counts, training.target_name, features, depths, smoothings, training.groups
        )
        arrays = {
            f"{part}-{index}-{depth}": array.astype(np.min_scalar_type(array.max(initial=0)))
            for index, levels in enumerate(model.levels.values())
            for depth, level in enumerate(levels)
            for part, array in level._asdict().items()
        }
        details |= {"parents": model.parents, "depth": model.depth, "m": model.smoothing}
        return Fitted(features, details, arrays)

    @cached_property
    def _model(self) -> kdb.KDependence:
        def level(index: int, depth: int) -> kdb.Level:
            parts = (self.arrays[f"{part}-{index}-{depth}"] for part in kdb.Level._fields)
            return kdb.Level(*(array.astype(int) for array in parts))

        parents = self.details["parents"]
        levels = {
            name: [level(index, depth) for depth in range(len(its) + 1)]
            for index, (name, its) in enumerate(parents.items())
        }
        return kdb.KDependence(parents, levels, self.details["depth"], self.details["m"])

    def log_probabilities(self, table: Table) -> np.ndarray:
        return kdb.classify(
            self._model, self.class_counts, self.sizes, self.codes(table), table.rows
        )

    def describe(self) -> Record:
        given = {"depth": self.options.depth, "m": self.options.m}
        tuned = "chosen by leave-one-out Brier score"
        settings = ", ".join(f"{key} {tuned if it is None else it}" for key, it in given.items())
        parents = {name: (self.target, *its) for name, its in self.details["parents"].items()}
        return {
            "method": f"a k-dependence Bayes classifier ({settings}), with each table smoothed "
            f"towards a shorter one{self.binning}",
            "chosen": {key: self.details[key] for key, it in given.items() if it is None},
            "graph": reverse({self.target: (), **parents}),
        }
