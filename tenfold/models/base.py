"""What every kind of model offers: its options, learn, predict, explain, save and load."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tenfold.bayes.network import Network
from tenfold.core.storage import Record, write_arrays
from tenfold.core.table import Table
from tenfold.data.dataset import Dataset
from tenfold.errors import TenfoldError

FORMAT = 1


class Shape(NamedTuple):
    rows: int
    columns: int
    classes: int


@dataclass(frozen=True)
class Protocol:
    """The study's settings that tuning inside a part follows."""

    seed: int = 0
    metric: str = "accuracy"
    shuffle: bool = False
    stratify: bool = True
    threads: int = 1
    step_files: dict[str, str] = field(default_factory=dict)  # steps that are already done


@dataclass(frozen=True)
class Options:
    """A kind's keys in the study file. A field's metadata holds its bounds."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}
    has_graph: ClassVar[bool] = False

    @property
    def steps(self) -> tuple[str, ...]:
        """The tables, of "sweep" and "elimination", that rules of their own make beforehand."""
        return ()

    @property
    def has_figure(self) -> bool:
        """Whether there will be a graph, a sweep or weights to draw."""
        return self.has_graph

    @property
    def protocol_keys(self) -> tuple[str, ...]:
        """The parts of the `Protocol` that matter. A change to another reruns nothing."""
        return ()

    def resolve(self, folder: Path) -> Self:
        """These options, checked, with the files that they name read in."""
        return self

    def check(self, columns: Collection[str], target: str) -> None:
        """Refuse options that do not fit the table."""

    def seconds(self, shape: Shape) -> float:
        """Roughly what one part takes on one core, to size jobs and to warn of slow ones."""
        return 2e-8 * shape.rows * shape.columns


class Fitted(NamedTuple):
    features: list[str]  # the columns that scoring reads
    details: Record
    arrays: dict[str, np.ndarray]


class Model:
    """A learned classifier. Its whole state is a JSON record and some arrays."""

    kind: ClassVar[str]
    options_type: ClassVar[type[Options]]
    title: ClassVar[str]
    complexity: ClassVar[dict[str, str]]  # of "learning", "scoring" (one row) and "space"
    parallel: ClassVar[bool] = False  # whether more threads help
    faster: ClassVar[str] = "leave it out of `models:`"  # the advice when it will be slow

    def __init__(self, record: Record, arrays: dict[str, np.ndarray]) -> None:
        self.record, self.arrays = record, arrays
        self.options: Any = self.options_type(**record["options"])
        self.details: Record = record["details"]
        self.target: str = record["target"]
        self.classes: tuple[str, ...] = tuple(record["classes"])
        self.class_counts = np.array(record["class_counts"])
        self.features: dict[str, list[str] | None] = record["features"]
        self.threads = 1  # for scoring

    @classmethod
    def learn(cls, options: Options, training: Dataset, protocol: Protocol) -> Self:
        training = as_seen(training)
        features, details, arrays = cls.fit(options, training, protocol)
        record = {
            "format": FORMAT,
            "kind": cls.kind,
            "options": asdict(options),
            "target": training.target_name,
            "classes": training.target.states,
            "class_counts": training.target.counts().tolist(),
            "features": {name: training.table[name].states for name in features},
            "reading": training.account.get("schema"),
            "details": details,
            "arrays": list(arrays),
        }
        return cls(record, arrays)

    def save(self, path: str | Path) -> None:
        write_arrays(path, self.record, self.arrays)

    def predict(self, table: Table, classes: tuple[str, ...] | None = None) -> np.ndarray:
        """Probabilities as (classes, rows). A class that training never saw gets zero."""
        probabilities = self.probabilities(self.align(table))
        if classes is None or classes == self.classes:
            return probabilities
        widened = np.zeros((len(classes), table.rows))
        widened[[classes.index(name) for name in self.classes]] = probabilities
        return widened

    def align(self, table: Table) -> Table:
        """The model's columns, coded as in training. An unseen category becomes a gap."""
        columns = (
            table[name] if states is None else table[name].recode(states)
            for name, states in self.features.items()
        )
        return Table(columns, table.rows)

    @property
    def network(self) -> Network:
        raise TenfoldError(
            f"a {self.kind} model is not one network with full tables. Choose a model of kind "
            "network, naive_bayes or tan."
        )

    def probabilities(self, table: Table) -> np.ndarray:
        return np.exp(self.log_probabilities(table))

    def explain(self, table: Table, decisions: np.ndarray) -> dict[str, np.ndarray]:
        """Each finding's weight of evidence: what knowing it adds to the decision's log odds."""
        table = self.align(table)
        chosen = decisions == np.arange(len(self.classes))[:, None]

        def log_odds(evidence: Table) -> np.ndarray:
            logs = np.maximum(self.log_probabilities(evidence), -1e300)
            against = np.logaddexp.reduce(np.where(chosen, -np.inf, logs))
            return logs[decisions, np.arange(table.rows)] - against

        informed = log_odds(table)
        return {
            f"evidence_{column.name}": np.where(
                column.missing, np.nan, informed - log_odds(table.with_columns([column.blank()]))
            ).round(10)
            + 0.0  # or a tiny negative weight prints as -0
            for column in table
        }

    @classmethod
    def fit(cls, options: Any, training: Dataset, protocol: Protocol) -> Fitted:
        raise NotImplementedError

    def log_probabilities(self, table: Table) -> np.ndarray:
        """For a table that is aligned."""
        raise NotImplementedError

    def describe(self) -> Record:
        """For the report: `method`, a clause; and any of `chosen`, `graph` and `weights`."""
        raise NotImplementedError

    def examine(self, training: Dataset) -> Record:
        """What else the report should know, given the rows that this model learned from."""
        return {}


def as_seen(training: Dataset) -> Dataset:
    """Without the states, classes and features of which the training rows hold nothing."""
    table = Table(column.seen() if column.labels else column for column in training.table)
    features = [name for name in training.feature_names if not table[name].missing.all()]
    if not features:
        raise TenfoldError("every feature is empty in the training rows. Use a fuller table.")
    return replace(training, table=table, feature_names=features)
