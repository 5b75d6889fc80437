"""Cross-validating a network in memory. The folds share one count of the whole table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tenfold.bayes.counting import Counts, Remainder
from tenfold.bayes.inference import classify
from tenfold.bayes.network import Network
from tenfold.bayes.structure import Parents, learn_table
from tenfold.core.decisions import DecisionRule


class OnDemand(dict):
    """Tables that are made when asked for: classifying needs only some."""

    def __init__(self, make: Callable[[Any], np.ndarray]) -> None:
        self.make = make

    def __missing__(self, node: Any) -> np.ndarray:
        return self.setdefault(node, self.make(node))


def accuracy(
    network: Network, target: str, codes: Mapping[str, np.ndarray], class_counts: np.ndarray
) -> float:
    evidence = {name: column for name, column in codes.items() if name != target}
    logs = classify(network, target, evidence, len(codes[target]))
    return np.count_nonzero(DecisionRule(class_counts).decide(logs) == codes[target]) / len(
        codes[target]
    )


def fold_accuracies(
    whole: Counts,
    states: dict[str, tuple[str, ...]],
    target: str,
    structure: Callable[[Counts], Parents],
    folds: Sequence[slice],
    alpha: float,
) -> Iterator[float]:
    counted: dict[tuple, np.ndarray] = {}
    for rows in folds:
        fold = whole.part(rows)
        training = Remainder(whole, fold, counted)
        parents = structure(training)
        network = Network(states, parents, OnDemand(partial(learn_table, training, parents, alpha)))
        yield accuracy(network, target, fold.codes, training.table((target,)))
