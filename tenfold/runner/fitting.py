"""What the jobs that learn from a part share."""

from typing import Any

from tenfold.core.storage import Record, open_arrays, write_arrays, write_csv
from tenfold.data.dataset import Dataset
from tenfold.models.base import Model, as_seen
from tenfold.models.kinds import model_class
from tenfold.study.options import Options, Tuning
from tenfold.study.parts import Split


def run_step(job: Any, name: str) -> None:
    """One step of tuning: what it found goes to the later steps, and its table to people."""
    kind, options, training, tuning = _task(job)
    found, table = kind.step(name, options, as_seen(training), tuning)
    write_arrays(job.output.found, found, {})
    write_csv(job.output.table, table[0], (row.values() for row in table))


def learn(job: Any) -> Model:
    kind, options, training, tuning = _task(job)
    return kind.learn(options, training, tuning)


def _task(job: Any) -> tuple[type[Model], Options, Dataset, Tuning]:
    keys = dict(job.params.model)
    done: Record = {}
    kind = model_class(keys.pop("kind"))
    for path in job.input.get("steps", []):
        with open_arrays(path) as (found, _):
            done |= found
    part = Split.load(job.input.folds).part(job.wildcards.part)
    tuning = Tuning(**job.params.tuning, threads=job.threads, done=done)
    return kind, kind.options_type(**keys), Dataset.load(job.input.dataset, part.training), tuning
