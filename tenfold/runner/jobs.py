"""What every script shares: a log, and a record of why it failed."""

import glob
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from tenfold.errors import TenfoldError


@contextmanager
def logged(job: Any) -> Iterator[None]:
    """Send warnings to the job's log. The cause of a failure goes there and to `cause_file`."""
    log = Path(job.log[0])
    try:
        cause_file(log).unlink(missing_ok=True)
        for output in map(Path, job.output):
            for draft in output.parent.glob(f".{glob.escape(output.name)}.*.draft"):
                draft.unlink(missing_ok=True)  # of a job that was killed
        with (
            log.open("w", encoding="utf-8") as file,
            redirect_stderr(file),
            warnings.catch_warnings(),
        ):
            yield
    except Exception as error:
        expected = isinstance(error, TenfoldError | OSError)
        cause = f"{error}\n" if expected else f"{error!r}\n{traceback.format_exc()}"
        try:
            cause_file(log).write_text(cause, "utf-8", "backslashreplace")
            with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
                file.write(cause)
        except OSError:  # the disk may be full
            sys.stderr.write(cause)
        sys.exit(1)


def cause_file(log: Path) -> Path:
    """A cluster's jobs have no other way to the terminal."""
    return log.with_suffix(".cause.log")
