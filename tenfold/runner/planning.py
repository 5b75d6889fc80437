"""What the Snakefile needs before any job runs: checked studies, and the size of their work."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from tenfold.core.storage import file_digest, read_json, write_json
from tenfold.errors import TenfoldError
from tenfold.models.kinds import model_class
from tenfold.runner.digests import code_digest
from tenfold.runner.studies import load_study
from tenfold.study.options import Shape
from tenfold.study.study import Study

RESULTS = Path("results")
SLOW_SECONDS = 600  # on one core, for all parts of one model
_BATCH_SECONDS = 300  # of work in one submission to a cluster
_BATCH_MEGABYTES = 16_000
_SURVEYS = Path(".snakemake/tenfold")


@dataclass(frozen=True)
class Plan:
    study: Study
    table_digest: str | None
    external_digest: str | None
    shape: Shape

    def seconds(self, model: str) -> float:
        """Roughly what one part of a model takes on one core."""
        return self.study.models[model].options.seconds(self.shape)

    @property
    def megabytes(self) -> int:
        """Roughly the most memory that one job needs."""
        return ceil(500 + 4e-5 * self.shape.rows * (self.shape.columns + self.shape.classes))

    def batch_size(self, model: str) -> int:
        """How many parts of a model share one submission to a cluster."""
        by_time = _BATCH_SECONDS / max(self.seconds(model), 1)
        return max(1, int(min(by_time, _BATCH_MEGABYTES / self.megabytes)))

    def slow_models(self) -> Iterator[str]:
        for name, spec in self.study.models.items():
            seconds = self.seconds(name) * (len(self.study.parts) + 1)
            if seconds > SLOW_SECONDS:
                yield (
                    f"{self.study.file.path}: the model {name!r} may need some {seconds / 60:,.0f} "
                    f"core-minutes for {self.shape.rows:,} rows and {self.shape.columns:,} "
                    "columns. To finish sooner, use fewer folds, or "
                    f"{model_class(spec.kind).Description.faster}."
                )


def plan_studies(entries: str | Iterable[str], workflow_folder: Path) -> dict[str, Plan]:
    """Load and check the studies. A built-in one is found from any working folder."""
    studies: dict[str, Study] = {}
    for entry in [entries] if isinstance(entries, str) else entries:
        path, built_in = Path(str(entry)), workflow_folder / str(entry)
        study = load_study(built_in if not path.exists() and built_in.exists() else path)
        twin = studies.setdefault(study.name.casefold(), study)
        if twin is not study:
            raise TenfoldError(
                f"{twin.file.path} and {study.file.path} would both write to "
                f"{RESULTS / study.name}. Rename one of them."
            )
    if not studies:
        raise TenfoldError("there is no study to run. List study files under `studies:`.")
    for study in studies.values():
        _check_inputs_are_safe(study, [RESULTS / other.name for other in studies.values()])
    return {study.name: _plan(study) for study in studies.values()}


def _check_inputs_are_safe(study: Study, outputs: list[Path]) -> None:
    for path in filter(None, [study.file.path, study.table_path, study.external_path]):
        for folder in outputs:
            if path.resolve().is_relative_to(folder.resolve()):
                raise TenfoldError(f"{path} lies in {folder}, which runs write to. Move it out.")


def _plan(study: Study) -> Plan:
    with study.file.at("table"):
        table = _digest(study.table_path)
    with study.file.at("external"):
        external = _digest(study.external_path)
    # Looking at the table is slow to start, so a study that has passed is not checked again.
    state = json.dumps([study.resolved(), table, external, code_digest(__name__)])
    memo, known = _SURVEYS / f"{study.name}.json", {}
    with suppress(OSError, ValueError):
        known = read_json(memo)
    if known.get("state") != state:
        from tenfold.runner.survey import survey

        known = {"state": state, "shape": survey(study)}
        with suppress(OSError):  # the disk may be full
            _SURVEYS.mkdir(parents=True, exist_ok=True)
            write_json(memo, known)
    return Plan(study, table, external, Shape(*known["shape"]))


def _digest(path: Path | None) -> str | None:
    try:
        return file_digest(path) if path else None
    except OSError as error:
        raise TenfoldError(
            f"{path}: {error.strerror}. Give the path from the study file's folder."
        ) from None
