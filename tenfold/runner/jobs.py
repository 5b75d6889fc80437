"""What the scripts share: a log that shows the cause of a failure."""

import gc
import glob
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import Any

from tenfold.errors import TenfoldError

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
