"""A study: one table, one target, one protocol and a few models."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from tenfold.core.storage import Record
from tenfold.data.dataset import check_columns
from tenfold.data.reading.options import KEYS
from tenfold.errors import TenfoldError, unknown
from tenfold.study.file import StudyFile
from tenfold.study.options import ModelSpec
from tenfold.study.parts import part_names
from tenfold.study.settings import ExternalTable, Settings


@dataclass(frozen=True)
class Study:
    file: StudyFile
    settings: Settings
    models: dict[str, ModelSpec]
    left_out: list[str] = field(default_factory=list)  # default models that could not finish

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
        external = self.settings.external
        return self._beside(external.table if isinstance(external, ExternalTable) else external)

    def _beside(self, name: str | None) -> Path | None:
        return None if name is None else self.file.path.parent / Path(name).expanduser()

    def slice(self, *keys: str) -> Record:
        """Some of the settings, so that a job reruns only when its own change."""
        return self.settings.model_dump(include=set(keys))

    @property
    def ingestion(self) -> Record:
        roles = ("target", "classes", "drop", "group", "categorical", "numeric", "exact")
        return self.slice("table", *roles, *KEYS, *(["seed"] if self.settings.simulated else []))

    def tuning(self, model: str) -> Record:
        offered = self.slice("seed", "metric") | self.settings.cv.model_dump()
        tuning = {key: offered[key] for key in self.models[model].options.tuning_keys}
        return tuning | (self.slice("costs") if tuning.get("metric") == "cost" else {})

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
            **self.slice("target", "group", "drop", "categorical", "numeric", "exact", "subgroups"),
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
