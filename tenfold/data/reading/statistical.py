"""SPSS, Stata and SAS files, read by pyreadstat. Their own missing codes arrive as gaps."""

import os
import pickle
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tenfold.data.arrow import duration_text, from_numpy, strings
from tenfold.data.reading import limits, readstat
from tenfold.data.reading.formats import Codebook, MemoryTable
from tenfold.data.reading.options import ReadOptions
from tenfold.errors import TableError

_PROGRAMS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}


def read_statistical(path: Path, form: str, options: ReadOptions) -> MemoryTable:
    encoding = "" if options.encoding == "utf-8" else options.encoding  # or the file's own
    arguments = [path, form, encoding, str(limits.MAX_CELLS)]
    done = subprocess.run(
        [sys.executable, "-P", readstat.__file__, *map(str, arguments)],
        capture_output=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each would reserve memory
    )
    contents: dict[str, Any] = (
        {"fault": "it is damaged"} if done.returncode else pickle.loads(done.stdout)
    )
    if "fault" in contents:
        raise TableError(
            f"this {_PROGRAMS[form]} file cannot be read ({contents['fault']}). Save it again or, "
            "if its text is not in the encoding that it states, set `encoding:`.",
            keys=["encoding"],
        )
    limits.check_size(*contents["shape"])
    columns, variables, values = contents["columns"], contents["variables"], contents["values"]
    table = MemoryTable({name or "": _as_arrow(cells) for name, cells in columns.items()})
    if not table.rows:
        raise TableError("it has no rows of data.")
    names = dict(zip(columns, table.layout.names, strict=False))
    table.codebook = Codebook(
        {names[name]: variables[name] for name in names if variables.get(name) not in (None, name)},
        {names[name]: _in_order(values[name]) for name in names if values.get(name)},
    )
    return table


def _as_arrow(cells: np.ndarray | list[Any]) -> pa.Array:
    if isinstance(cells, np.ndarray):
        return from_numpy(cells)
    return strings(
        duration_text(cell) if isinstance(cell, timedelta) else "" if cell is None else str(cell)
        for cell in cells
    )


def _in_order(labels: dict[Any, str]) -> dict[str, str]:
    """By code, each spelled as a cell is. Stata's labels for missing codes have letters."""
    codes = sorted(labels, key=lambda code: (isinstance(code, str), code))
    texts = {code: code if isinstance(code, str) else f"{code:.15g}" for code in codes}
    return {text.strip(): (labels[code] or text).strip() for code, text in texts.items()}
