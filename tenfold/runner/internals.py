"""All that touches Snakemake's internals.

tests/test_internals.py holds what this relies on, and pyproject.toml allows only the versions with
which that was run.
"""

import inspect
import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, redirect_stderr
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from snakemake.cli import args_to_api, parse_args
from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import Snakemake
from snakemake.logging import logger
from snakemake.settings.enums import RerunTrigger
from snakemake_interface_logger_plugins.common import LogEvent

from tenfold.core.threads import available_cores
from tenfold.errors import TenfoldError
from tenfold.runner import workers


class Job(NamedTuple):
    label: str  # its rule and wildcards
    outputs: list[Path]
    log: Path | None


class Hooks(Protocol):
    """Unlike `onstart` and `onerror`, these are also called in a module."""

    def before_dag(self) -> None: ...

    def before_jobs(self) -> None: ...

    def after_jobs(self) -> None: ...


class SnakemakeWorkflow:
    """Snakemake's workflow, of which Tenfold's rules may be all or a module."""

    def __init__(self, workflow: Any) -> None:
        self._workflow, self._modifier = workflow, workflow.modifier
        self.is_module = not self._modifier.is_main_snakefile()
        # Imported as it is, `all` would clash with the host's.
        clashes = self.is_module and self._modifier.modify_rulename("all") == "all"
        self.target_rule = "tenfold_all" if clashes else "all"

    @property
    def on_cluster(self) -> bool:
        return self._workflow.non_local_exec

    def attach(self, hooks: Hooks) -> None:
        workflow = self._workflow
        prepare, build, execute = workflow._prepare_dag, workflow._build_dag, workflow.execute
        state = {"running": False, "started": False}

        def prepare_dag(*arguments: Any, **options: Any) -> None:
            target = self._modifier.modify_rulename(self.target_rule)
            if workflow.default_target is None and workflow.is_rule(target):
                workflow.default_target = target
            _or_stop(hooks.before_dag)
            prepare(*arguments, **options)

        def build_dag() -> None:
            build()
            if workflow.is_main_process:
                _or_stop(self._mark_stale_jobs)
            if state["running"] and not (workflow.dryrun or workflow.touch):
                _or_stop(hooks.before_jobs)
                state["started"] = True
                self._lift_rate_limit()

        def execute_jobs(*arguments: Any, **options: Any) -> Any:
            state["running"] = workflow.is_main_process
            try:
                return execute(*arguments, **options)
            finally:
                if state["started"]:
                    hooks.after_jobs()

        workflow._prepare_dag, workflow._build_dag = prepare_dag, build_dag
        workflow.execute = execute_jobs

    def _lift_rate_limit(self) -> None:
        """By default at most 100 jobs start a second, and a timer for that delays the exit."""
        settings = self._workflow.scheduling_settings
        limit = settings.max_jobs_per_timespan
        default = limit and (limit.max_jobs, limit.timespan) == (100, 1)
        if default and not (self.on_cluster or self.is_module):
            settings.max_jobs_per_timespan = None

    def _mark_stale_jobs(self) -> None:
        """Snakemake trusts a result whose record is lost, and may be told to ignore `params`."""
        workflow, dag, records = self._workflow, self._workflow.dag, self._workflow.persistence
        standing = [job for job in self._jobs() if not dag.needrun(job)]
        for job in standing:
            reason = dag.reason(job)
            reason.missing_output.update(file for file in job.output if not Path(file).exists())
            reason.forced = not (reason.missing_output or records.has_metadata(job))
            if RerunTrigger.PARAMS not in workflow.rerun_triggers:
                reason.params_changed = records.params_changed(job)
        if any(map(dag.reason, standing)):
            workflow.async_run(dag.update_needrun())
        if workflow.touch and (stale := self.pending):
            raise TenfoldError(
                f"--touch would pass off {stale[0].outputs[0]} as up to date, which it is not. Run "
                "without --touch."
            )

    def _jobs(self) -> Iterator[Any]:
        """Tenfold's jobs that write something."""
        return (job for job in self._workflow.dag.jobs if self._is_ours(job.rule) and job.output)

    def _is_ours(self, rule: Any) -> bool:
        return rule.module_globals is self._modifier.globals

    @property
    def pending(self) -> list[Job]:
        dag = self._workflow.dag
        return [_plain(job) for job in self._jobs() if dag.needrun(job) and not dag.finished(job)]

    @property
    def up_to_date(self) -> set[Path]:
        """The files that this run has made, or found that it need not make."""
        dag = self._workflow.dag
        done = (job for job in self._jobs() if dag.finished(job) or not dag.needrun(job))
        return {Path(file) for job in done for file in job.output}

    @property
    def failed(self) -> list[Job]:
        """Of a failed submission to a cluster, every job."""
        failed = self._workflow.scheduler.failed if self._workflow.scheduler else []
        jobs = [job for each in failed for job in (each.jobs if each.is_group() else [each])]
        return sorted(_plain(job) for job in jobs if self._is_ours(job.rule))

    def host_makes(self, path: str) -> bool:
        rules = (rule for rule in self._workflow.rules if not self._is_ours(rule))
        return any(rule.is_producer(path) for rule in rules)

    def overridden(self, rule: str) -> bool:
        """Whether the user has set this rule's memory, time or threads."""
        settings, name = self._workflow.resource_settings, self._modifier.modify_rulename(rule)
        given = {*settings.overwrite_resources.get(name, ())}
        return bool(given & _ADDED_UP) or name in settings.overwrite_threads

    def batch(self, group: str, size: int) -> None:
        """Let a submission hold up to `size` unconnected pieces of this group."""
        if settings := self._workflow.group_settings:
            settings.group_components = {**settings.group_components, group: size}

    def with_workers(self, script: Callable) -> Callable:
        """A stand-in for the function that `script:` calls, which spares jobs Python's start-up."""
        if not (workers.AVAILABLE and self._workflow.is_main_process):
            return script
        warm, signature = workers.workers(), inspect.signature(script)

        def run(*arguments: Any) -> None:
            given = signature.bind(*arguments).arguments
            if given["threads"] > 1 or any(given[each] for each in _OWN_PROCESS):
                script(*arguments)
            elif not warm.run(
                str(Path(str(given["basedir"]), given["path"])),
                Snakemake(*(given[each] for each in _JOB_FIELDS)),
            ):
                raise JobFailed(f"See {given['log'][0]}.")

        return run


class JobFailed(WorkflowError):
    pass


_ADDED_UP = {"mem", "mem_mb", "mem_mib", "mem_mb_per_cpu", "runtime", "cpus_per_task"}  # in a group
_OWN_PROCESS = ("conda_env", "container_img", "env_modules", "bench_record", "shadow_dir")
_JOB_FIELDS = (
    *("input", "output", "params", "wildcards", "threads", "resources", "log", "config"),
    *("rulename", "bench_iteration"),
)


def _plain(job: Any) -> Job:
    label = " ".join([job.rule.name, *job.wildcards])
    return Job(label, list(map(Path, job.output)), Path(job.log[0]) if job.log else None)


def _or_stop(work: Callable[[], None]) -> None:
    """Snakemake would show an exception with lines of code."""
    try:
        work()
    except TenfoldError as error:
        say(logging.ERROR, str(error))
        sys.exit(2)


def say(level: int, message: str, report: Path | None = None) -> None:
    """Tell the user, through Snakemake's log."""
    logger.log(level, message, extra={"tenfold": True, "report": report})


class Listener(Protocol):
    def progress(self, done: int, total: int) -> None: ...

    def problem(self, level: int, text: str, ours: bool) -> None: ...

    def report(self, path: Path) -> None: ...

    def stopped(self, error: BaseException) -> None: ...


def run_snakemake(arguments: Sequence[str], listener: Listener, verbose: bool) -> bool:
    """Snakemake in this process, on all cores unless told otherwise. Gives whether it succeeded.

    Unless `verbose`, what it would write to standard error goes to the listener alone.
    """
    with redirect_stderr(io.StringIO()) as complaint:
        try:
            parser, given = parse_args(list(arguments))
        except SystemExit as stop:
            if not stop.code:  # as after --help
                return True
            cause = complaint.getvalue().rpartition("error: ")[2].strip()
            raise TenfoldError(f"{cause}. A study's settings go in its file.") from None
        except Exception as error:  # as for a profile that is not there
            raise TenfoldError(str(error)) from None
    if given.cores is None and given.jobs is None and given.executor in (None, "local"):
        given.cores = available_cores()

    overhear = partial(_overhear, listener)
    logger.addFilter(overhear)
    try:
        speaks = verbose or given.unlock or given.report
        with nullcontext() if speaks else redirect_stderr(io.StringIO()):
            return args_to_api(given, parser)
    except SystemExit:
        return False
    except OSError:
        raise
    except Exception as error:  # of options that do not go together
        raise TenfoldError(str(error)) from None
    finally:
        logger.removeFilter(overhear)


def _overhear(listener: Listener, record: logging.LogRecord) -> bool:
    fields, error = vars(record), sys.exception()
    refused = record.levelno >= logging.ERROR and isinstance(error, TenfoldError | OSError)
    if fields.get("event") == LogEvent.PROGRESS:
        listener.progress(fields["done"], fields["total"])
    elif record.msg == NOTHING_TO_BE_DONE_MSG:
        listener.progress(0, 0)
    elif fields.get("report"):
        listener.report(fields["report"])
    elif error and (refused or isinstance(error, KeyboardInterrupt)):
        listener.stopped(error)
    elif record.levelno >= logging.WARNING:
        listener.problem(record.levelno, record.getMessage(), ours="tenfold" in fields)
    return True
