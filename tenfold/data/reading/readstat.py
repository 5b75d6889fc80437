"""A program of its own, since a damaged file can crash pyreadstat or make it fill the memory.

Given a file, its form, its encoding or nothing, and the most cells to read, it writes a pickle of
plain values to standard output. It imports nothing of Tenfold, which need not be installed.
"""

import pickle
import resource
import sys
from contextlib import suppress
from datetime import time, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np


def _contents(path: str, form: str, encoding: str, most_cells: str) -> dict[str, Any]:
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{form}")
    read = partial(reader, path, output_format="dict", encoding=encoding or None)
    about = read(metadataonly=True)[1]
    shape = about.number_rows or 0, about.number_columns
    if shape[0] * shape[1] > int(most_cells):
        return {"shape": shape}
    columns, about = read()
    # SPSS and SAS store durations as seconds, which pyreadstat wraps round a 24-hour clock.
    clocks = [name for name, cells in columns.items() if isinstance(_first(cells), time)]
    if clocks and form != "dta":
        for name, cells in read(usecols=clocks, disable_datetime_conversion=True)[0].items():
            columns[name] = [None if each is None else timedelta(seconds=each) for each in cells]
    for name, cells in columns.items():
        if isinstance(_first(cells), int | float):
            columns[name] = np.array(cells, float)
    labels = {"variables": about.column_names_to_labels, "values": about.variable_value_labels}
    return {"shape": shape, "columns": columns, **labels}


def _first(cells: list[Any]) -> Any:
    return next((cell for cell in cells if cell is not None), None)


if __name__ == "__main__":
    size = Path(sys.argv[1]).stat().st_size
    for kind, most in [
        (resource.RLIMIT_AS, 2**31 + 1000 * size),
        (resource.RLIMIT_CPU, 20 + size // 10_000),
        (resource.RLIMIT_CORE, 0),
    ]:
        with suppress(OSError, ValueError):  # a stricter limit stands
            resource.setrlimit(kind, (most, most))
    try:
        answer = _contents(*sys.argv[1:])
    except Exception as error:  # a damaged file raises errors of many types
        answer = {"fault": str(error)[:100] or type(error).__name__}
    pickle.dump(answer, sys.stdout.buffer)
