"""What the scripts share: a log that shows the cause of a failure, and a part's rows."""

import gc
import glob
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import Any

from tenfold.data.dataset import Dataset
from tenfold.errors import TenfoldError
from tenfold.models import model_class
from tenfold.models.base import Protocol, as_seen
from tenfold.study.parts import Split

FAILURE = "Tenfold stopped in "


@contextmanager
def logged(job: Any) -> Iterator[None]:
    """Send warnings to the job's log, and the cause of a failure there and to the terminal."""
    log = Path(job.log[0])
    gc.set_threshold(100_000)  # collecting among a library's fresh objects slows its import
    try:
        for output in map(Path, job.output):
            for draft in output.parent.glob(f".{glob.escape(output.name)}.*.draft"):
                draft.unlink(missing_ok=True)  # of a job that was killed
        with log.open("w", encoding="utf-8") as file, redirect_stderr(file):
            yield
    except Exception as error:
        expected = isinstance(error, TenfoldError | OSError)
        cause = f"{error}\n" if expected else f"{error!r}\n{traceback.format_exc()}"
        message = f"{FAILURE}{' '.join([job.rule, *job.wildcards])}: {cause}"
        sys.stderr.write(message)
        with suppress(OSError), log.open("a", encoding="utf-8") as file:  # the disk may be full
            file.write(message)
        sys.exit(1)
    gc.freeze()  # and at exit it frees nothing that matters


def causes_in(logs: Iterable[str]) -> Iterator[str]:
    """What these logs say of failures. A cluster's jobs have no other way to the terminal."""
    for log in logs:
        with suppress(OSError):
            _, failure, cause = Path(log).read_text("utf-8", "replace").partition(FAILURE)
            if failure:
                yield failure + cause.rstrip()


def learning_task(job: Any) -> tuple[Any, Dataset, Protocol]:
    """A job's model options, training rows and protocol."""
    keys = dict(job.params.model)
    options = model_class(keys.pop("kind")).options_type(**keys)
    rows, _ = Split.load(job.input.folds).rows(job.wildcards.part)
    done = {step: job.input[step] for step in options.steps if job.input.get(step)}
    protocol = Protocol(**job.params.protocol, threads=job.threads, step_files=done)
    return options, as_seen(Dataset.load(job.input.dataset, rows)), protocol
