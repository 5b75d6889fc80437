"""What the jobs that learn from a part share."""

from typing import Any

import numpy as np

from tenfold.core.storage import Record, open_arrays, write_arrays, write_csv
from tenfold.data.dataset import Dataset
from tenfold.models.base import Model
from tenfold.models.kinds import model_class
from tenfold.models.predictor import Predictor
from tenfold.study.options import Options, Tuning
from tenfold.study.parts import Split, inner_folds


def run_step(job: Any, name: str) -> None:
    """One step of tuning: what it found goes to the later steps, and its table to people."""
    kind, options, training, tuning = _task(job)
    found, table = kind.step(name, options, kind.prepared(options, training), tuning)
    write_arrays(job.output.found, found, {})
    write_csv(job.output.table, table[0], (row.values() for row in table))


def learn(job: Any) -> Model:
    kind, options, training, tuning = _task(job)
    return kind.learn(options, training, tuning)


def predict_inside(job: Any) -> np.ndarray:
    """Probabilities for the part's training rows, each from a model that did not learn from it."""
    kind, options, training, tuning = _task(job)
    target = training.target
    probabilities = np.empty((len(target.labels), training.table.rows))
    for others, tested in inner_folds(target.values, training.groups):
        predictor = Predictor(kind.learn(options, training.take(others), tuning), target.labels)
        probabilities[:, tested] = predictor.probabilities(training.table.take(tested))
    return probabilities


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
