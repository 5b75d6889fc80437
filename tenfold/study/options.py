"""What a study says of one of its models: its kind, its options, and how it is tuned."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from tenfold.core.decisions import Costs
from tenfold.core.storage import Record


class Shape(NamedTuple):
    rows: int
    columns: int
    classes: int


@dataclass(frozen=True)
class Tuning:
    """The study's settings that tuning inside a part follows."""

    seed: int = 0
    metric: str = "accuracy"
    shuffle: bool = False
    stratify: bool = True
    threads: int = 1
    costs: Costs = field(default_factory=dict)  # only where they are the `metric`
    done: Record = field(default_factory=dict)  # what the steps before `learn` have found


@dataclass(frozen=True)
class Options:
    """A kind's keys in the study file. A field's metadata holds its bounds."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}
    has_graph: ClassVar[bool] = False
    shared_figures: ClassVar[tuple[str, ...]] = ()  # that may show several models of the kind
    calibrate: bool = field(default=False, kw_only=True)

    @property
    def steps(self) -> tuple[str, ...]:
        """The steps of tuning that have rules of their own, and run before `learn`."""
        return ()

    @property
    def tuning_keys(self) -> tuple[str, ...]:
        """The fields of `Tuning` that matter. A change to another reruns nothing."""
        return ()

    def figures(self, model: str) -> list[str]:
        """The names of the figures that the kind's description will hold."""
        return [f"model-{model}"] if self.has_graph else []

    def resolve(self, folder: Path) -> Self:
        """These options, checked, with the files that they name read in."""
        return self

    def check(self, columns: Collection[str], target: str) -> None:
        """Refuse options that do not fit the table."""

    def seconds(self, shape: Shape) -> float:
        """Roughly what one part takes on one core, to size jobs and to spot slow ones."""
        return 2e-8 * shape.rows * shape.columns

    def finishes(self, shape: Shape) -> bool:
        """Whether the default set can afford this model."""
        return self.seconds(shape) <= 60


class ModelSpec(NamedTuple):
    kind: str
    options: Options

    def record(self) -> Record:
        return {"kind": self.kind, **asdict(self.options)}
