"""A study: one table, one target, one protocol and a few models. See config/README.md."""

import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, model_validator

from tenfold.bayes.graph import check_disjoint
from tenfold.core.decisions import BASELINE
from tenfold.core.measures import Metric
from tenfold.core.storage import Record
from tenfold.data.dataset import check_columns
from tenfold.errors import TenfoldError, listing, unknown
from tenfold.models import KINDS, model_class
from tenfold.models.base import Options
from tenfold.study.file import StudyFile
from tenfold.study.parts import part_names

DEFAULT_MODELS = ("naive_bayes", "tan", "kdb", "knn", "logistic")

Item = TypeVar("Item")
Several = Annotated[list[Item], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Cost = Annotated[float, Field(ge=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {k: v for k, v in given.items() if v is not None or k not in cls.model_fields}


class BuiltInTable(Section):
    sample: str | None = None
    rows: int | None = Field(default=None, ge=2, le=10_000_000)
    sklearn: Literal["breast_cancer", "digits", "iris", "wine"] | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.sample is None) == (self.sklearn is None):
            raise ValueError("give a file's name, or one of `sample:` and `sklearn:`.")
        self.rows = (self.rows or 20_000) if self.sample else None
        return self


class Holdout(Section):
    fraction: float = Field(default=0.3, gt=0, lt=1)
    stratify: bool = True


class CrossValidation(Section):
    folds: int = Field(default=10, ge=2, le=1000)
    repeats: int = Field(default=1, ge=1, le=100)
    shuffle: bool = True
    stratify: bool = True

    @model_validator(mode="after")
    def _repeats_differ(self) -> Self:
        if self.repeats > 1 and not self.shuffle:
            raise ValueError("without shuffling, every repeat is the same. Set `shuffle: true`.")
        return self


class Question(Section):
    x: Several[str] = Field(min_length=1)
    y: Several[str] = Field(min_length=1)
    given: Several[str] = []


class Count(Section):
    column: str
    above: float


class View(Section):
    x: str
    y: str
    standardise: bool = False


class Settings(Section):
    """The keys of a study file."""

    title: str | None = None
    credit: str | None = None
    table: str | BuiltInTable
    target: str
    positive: str | None = None
    drop: Several[str] = []
    group: str | None = None
    categorical: Several[str] = []
    numeric: Several[str] = []
    header: int | bool | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    missing: Several[str] = []
    holdout: Holdout | None = None
    cv: CrossValidation = Field(default_factory=CrossValidation)
    seed: int = Field(default=0, ge=0, lt=2**32)
    metric: Metric = "accuracy"
    models: dict[str, dict[str, Any] | None] = Field(
        default=dict.fromkeys(DEFAULT_MODELS), min_length=1
    )
    costs: dict[str, Cost | dict[str, Cost]] = {}
    external: str | None = None
    subgroups: Several[str] = []
    independence: Several[Question] = []
    counts: Several[Count] = []
    views: Several[View] = []


class ModelSpec(NamedTuple):
    kind: str
    options: Options

    def record(self) -> Record:
        return {"kind": self.kind, **asdict(self.options)}


@dataclass(frozen=True)
class Study:
    file: StudyFile
    settings: Settings
    models: dict[str, ModelSpec]

    @property
    def name(self) -> str:
        return self.file.path.stem

    @property
    def parts(self) -> list[str]:
        return part_names(self.settings.cv.folds, self.settings.cv.repeats)

    @property
    def table_path(self) -> Path | None:
        """The table, or the network that it is sampled from."""
        table = self.settings.table
        return self._beside(table if isinstance(table, str) else table.sample)

    @property
    def external_path(self) -> Path | None:
        return self._beside(self.settings.external)

    def _beside(self, name: str | None) -> Path | None:
        return None if name is None else self.file.path.parent / Path(name).expanduser()

    def slice(self, *keys: str) -> Record:
        """Some of the settings, so that a job reruns only when its own change."""
        return self.settings.model_dump(include=set(keys))

    @property
    def ingestion(self) -> Record:
        roles = ("target", "drop", "group", "categorical", "numeric")
        layout = ("header", "sheet", "separator", "decimal", "encoding", "missing")
        sampled = isinstance(self.settings.table, BuiltInTable) and self.settings.table.sample
        return self.slice("table", *roles, *layout, *(["seed"] if sampled else []))

    def protocol(self, model: str) -> Record:
        offered = self.slice("seed", "metric") | self.settings.cv.model_dump()
        return {key: offered[key] for key in self.models[model].options.protocol_keys}

    def resolved(self) -> Record:
        """Every setting, with the defaults filled in."""
        models = {name: spec.record() for name, spec in self.models.items()}
        return self.settings.model_dump() | {"models": models}

    @property
    def numbers_needed(self) -> dict[str, list[str]]:
        """The columns that must be numeric, by the key that names them."""
        return {
            "counts": [count.column for count in self.settings.counts],
            "views": [name for view in self.settings.views for name in (view.x, view.y)],
        }

    def check_columns(self, columns: Collection[str]) -> None:
        settings = self.settings
        named: Record = {
            **self.slice("target", "group", "drop", "categorical", "numeric", "subgroups"),
            "independence": [n for q in settings.independence for n in (*q.x, *q.y, *q.given)],
            **self.numbers_needed,
        }
        for key, names in named.items():
            with self.file.at(key):
                check_columns(key, names, columns, settings.target)
        for name, spec in self.models.items():
            with self.file.at("models", name):
                spec.options.check(columns, settings.target)

    def check_classes(self, classes: Collection[str]) -> None:
        costs = self.settings.costs
        mistakes = [name for each in costs.values() if isinstance(each, dict) for name in each]
        named: Record = {"positive": [self.settings.positive], "costs": [*costs, *mistakes]}
        for key, names in named.items():
            with self.file.at(key):
                for name in names:
                    if name is not None and name not in classes:
                        raise TenfoldError(unknown("class", name, classes))


def load_study(path: Path) -> Study:
    """Read a study file, and check all that can be checked without its table."""
    file = StudyFile(path)
    with file.at(schema=Settings):
        if re.search(r"[{}]|^\.+$", path.stem):
            raise TenfoldError("Snakemake reads braces in a name as wildcards. Rename the file.")
        settings = Settings.model_validate(file.contents)
    models: dict[str, ModelSpec] = {}
    for name, given in settings.models.items():
        keys = dict(given or {})
        with file.at("models", name):
            _check_model_name(name, models)
            if "kind" not in keys and name not in KINDS:
                raise TenfoldError(f"`kind:` is missing. Add one of {listing(KINDS)}.")
            kind = str(keys.pop("kind", name))
            options_type = model_class(kind).options_type
        with file.at("models", name, schema=options_type):
            models[name] = ModelSpec(kind, parse_options(options_type, keys, path.parent))
    for index, question in enumerate(settings.independence):
        with file.at("independence", index):
            check_disjoint(question.x, question.given, question.y)
            if not any(spec.options.has_graph for spec in models.values()):
                raise TenfoldError("no model has a graph to ask. Add one of kind `network`.")
    return Study(file, settings, models)


def parse_options(options_type: type[Options], keys: Record, folder: Path) -> Options:
    return _adapter(options_type).validate_python(keys).resolve(folder)  # type: ignore[arg-type]


_adapter = cache(TypeAdapter)


def _check_model_name(name: str, taken: Collection[str]) -> None:
    if not re.fullmatch(r"\w[\w .+-]{0,79}", name):
        raise TenfoldError("a model's name is also a folder's. Use letters, digits, `_` and `-`.")
    if name.casefold() in {BASELINE, *map(str.casefold, taken)}:
        raise TenfoldError("the baseline or another model has this name. Choose another.")
