"""One run of the workflow: what happens before its jobs and after them."""

import gc
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tenfold.errors import TenfoldError
from tenfold.runner.folder import INDEX, REPORT, ResultsFolder, check_writable
from tenfold.runner.internals import Job, SnakemakeWorkflow, say
from tenfold.runner.jobs import cause_file
from tenfold.runner.planning import Plan, plan_study
from tenfold.runner.studies import load_studies
from tenfold.study.study import Study

_UNQUOTABLE = "'\"$`\\"  # Snakemake leaves these bare on a cluster's command line


@dataclass
class Run:
    workflow: SnakemakeWorkflow
    root: Path  # the folder of Tenfold's Snakefile
    studies: dict[str, Study]
    plans: dict[str, Plan] = field(default_factory=dict)  # made once all rules are known
    folder: ResultsFolder = field(init=False)
    _refusal: TenfoldError | None = None
    _had_work: bool = False

    @classmethod
    def of(cls, workflow: SnakemakeWorkflow, root: Path, entries: str | Iterable[str]) -> "Run":
        try:
            check_writable(Path(".snakemake"))
            return cls(workflow, root, load_studies(entries, root))
        except TenfoldError as error:  # raised here, it would be shown with lines of the Snakefile
            return cls(workflow, root, {}, _refusal=error)

    def attach(self, index: str) -> None:
        """Call this after the rules, since a host can move their files."""
        self.folder = ResultsFolder(Path(index).parent, self.root)
        self.workflow.attach(self)

    def before_dag(self) -> None:
        if self._refusal:
            raise self._refusal
        self.folder.check_inputs_are_safe(list(self.studies.values()))
        for name, study in self.studies.items():
            self.plans[name] = plan_study(study, self._made_by_host(study))

    def _made_by_host(self, study: Study) -> dict[str, str]:
        """The tables that a host's rules make, each spelled as its rule spells it."""
        return {
            key: spelling
            for key, path in study.tables.items()
            for spelling in (os.path.relpath(path), os.path.abspath(path))  # noqa: PTH100
            if self.workflow.host_makes(spelling)
        }

    def before_jobs(self) -> None:
        outputs = {path for job in self.workflow.pending for path in job.outputs}
        for name, plan in self.plans.items():
            self.folder.check_owner(plan)
            if any(path.is_relative_to(self.folder.path / name) for path in outputs):
                check_writable(self.folder.path / name)
                self._check_reaches_nodes(plan.study)
                for warning in plan.warnings():
                    say(logging.WARNING, warning)
        for plan in self.plans.values():
            self.folder.claim(plan)
        self._had_work = bool(outputs)

    def _check_reaches_nodes(self, study: Study) -> None:
        if not self.workflow.on_cluster:
            return
        names = [(study.name, _UNQUOTABLE + ",")]
        names += [(str(folder), _UNQUOTABLE) for folder in (Path.cwd(), self.root)]
        for name, refused in names:
            if found := [each for each in name if each in refused or not each.isprintable()]:
                raise TenfoldError(
                    f"{study.file.path}: {name!r} holds {found[0]!r}, which Snakemake cannot pass "
                    "to a cluster's nodes. Rename it."
                )

    def after_jobs(self) -> None:
        made = self.workflow.up_to_date
        if self._had_work and self.folder.path / INDEX not in made:
            with suppress(OSError):  # the disk may be full
                self.folder.refresh_index()
        for name in self.plans:
            if (report := self.folder.path / name / REPORT) in made:
                say(logging.INFO, f"Report: {report}", report)
        for failure in _failures(self.workflow.failed):
            say(logging.ERROR, failure)
        gc.freeze()  # collecting at exit takes long, and frees nothing that matters


def _failures(jobs: Iterable[Job]) -> Iterator[str]:
    """Each cause once. A job that was killed, or never started, has left none."""
    labels = defaultdict(list)
    for job in jobs:
        if job.log and cause_file(job.log).exists():
            labels[cause_file(job.log).read_text("utf-8").rstrip()].append(job.label)
    for cause, (first, *others) in labels.items():
        more = f" and in {len(others)} more of its jobs" if others else ""
        yield f"Tenfold stopped in {first}{more}: {cause}"
