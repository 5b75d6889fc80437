"""The pieces of a study's results. A figure that is undefined is None."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tenfold.core.exhibits import Check, Exhibit, Finding
from tenfold.models.description import Complexity

Verdict = Literal["better", "worse", "no clear difference"]
UNCLEAR: Verdict = "no clear difference"
FEW_ROWS = 10  # a calibration point with fewer is mostly noise


class Bounded(NamedTuple):
    value: float
    low: float
    high: float


@dataclass
class Score:
    """A row of summary.csv."""

    model: str
    split: str  # "cv", "holdout" or "external"
    metric: str
    value: float | None
    sd: float | None
    low: float | None
    high: float | None
    interval: str  # its method
    rows: int

    @property
    def bounded(self) -> Bounded | None:
        if self.value is None or self.low is None or self.high is None:
            return None
        return Bounded(self.value, self.low, self.high)


@dataclass
class Rate:
    """A row of per_class.csv. Counts are means over the repeats."""

    model: str
    split: str
    label: str
    metric: str
    value: float | None
    low: float | None
    high: float | None
    interval: str
    tp: float
    fp: float
    fn: float
    tn: float


@dataclass
class SubgroupScore:
    """A row of subgroups.csv."""

    model: str
    column: str
    subgroup: str
    rows: int
    metric: str
    value: float | None
    low: float | None
    high: float | None
    interval: str


@dataclass
class Comparison:
    """A row of comparisons.csv: the score of `model` less that of `other`."""

    model: str
    other: str
    metric: str
    difference: float | None
    low: float | None
    high: float | None
    p: float
    p_holm: float
    verdict: Verdict

    @property
    def value(self) -> float | None:
        return self.difference


@dataclass
class Confusion:
    model: str
    split: str
    counts: list[list[float]]  # [truth][decision]
    groups: int  # that the rows form; without `group:`, each is its own


@dataclass
class Curve:
    x: list[float]
    y: list[float]


@dataclass
class Curves:
    """Of one model, for one class against the rest."""

    model: str
    label: str
    by_name: dict[str, Curve]
    calibration_rows: list[int]  # behind each point


@dataclass
class Portrait:
    """A model, as its kind describes it. `ModelDescription` explains the fields."""

    name: str
    kind: str
    title: str
    options: dict[str, Any]
    features: list[str]
    complexity: Complexity
    method: str
    size: list[float]
    settled: str
    folds_settled: str
    remarks: list[str]
    exhibits: list[Exhibit]
    findings: list[Finding]
    checks: list[Check]
    methods: list[str]


@dataclass
class ColumnAccount:
    name: str
    kind: str
    role: str
    missing: dict[str, int]  # cells by marker
    merged: dict[str, list[str]]  # spellings by the one that was kept


@dataclass
class FeatureByClass:
    """Each list has an item for each class. A feature has either quartiles or states."""

    name: str
    missing: list[int]
    quartiles: list[list[float] | None] | None = None
    states: dict[str, list[int]] = field(default_factory=dict)


@dataclass
class RowsAbove:
    column: str
    above: float
    rows: int


@dataclass
class Scatter:
    x: str
    y: str
    standardise: bool
    sds: list[float]  # of x and y, as measured
    points: list[list[float]]  # the xs and the ys
    labels: list[int]


@dataclass
class DataAccount:
    rows_read: int
    rows: int
    cv_rows: int
    holdout_rows: int
    groups: int | None
    class_counts: list[int]
    cv_class_counts: list[int]
    notes: list[str]
    columns: list[ColumnAccount]
    by_class: list[FeatureByClass]
    counts: list[RowsAbove]
    views: list[Scatter]


@dataclass
class ExternalAccount:
    rows_read: int
    rows: int
    grouped: bool
    notes: list[str] = field(default_factory=list)  # on rows unlike those of the study's table


@dataclass
class Provenance:
    tenfold: str
    table_sha256: str | None
    external_sha256: str | None
