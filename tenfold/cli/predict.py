"""`tenfold predict`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tenfold.cli.terminal import check_output, keys_as_options
from tenfold.core.storage import replacing
from tenfold.data.cases import Cases, read_cases
from tenfold.data.reading.layout import ReadOptions
from tenfold.data.writing import write_rows
from tenfold.errors import TenfoldError, listing
from tenfold.models.predictor import Predictor

_BLOCK_ROWS = 2**18


def main(given: Namespace) -> int:
    output: Path | None = given.output
    predictor = Predictor.open(given.results, given.model)
    check_output(output, given.results, given.table)
    if output and output.suffix.lower() in (".xlsx", ".xls", ".parquet", ".gz"):
        raise TenfoldError(f"{output}: this command writes CSV. End the name in .csv.")
    schema = predictor.model.record["reading"]
    layout = {key: getattr(given, key) for key in ("sheet", "separator", "decimal")}
    options = ReadOptions(encoding=given.encoding or schema["encoding"], **layout)
    with keys_as_options(vars(given)):
        cases = read_cases(given.table, schema, list(predictor.model.features), options)
    for name, states in predictor.model.features.items():
        if states and (new := [s for s in cases.table[name].seen().labels if s not in states]):
            unseen = f"values that training never saw, read as missing: {listing(new, 5)}"
            print(f"tenfold: {name!r} has {unseen}.", file=sys.stderr)
    if output is None:
        _write(sys.stdout.buffer, predictor, cases, given.explain)
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as draft, draft.open("wb") as file:
            _write(file, predictor, cases, given.explain)
    return 0


def _write(file: BinaryIO, predictor: Predictor, cases: Cases, explain: bool) -> None:
    for start in range(0, max(cases.table.rows, 1), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        table = cases.table.take(block)
        scores = predictor.columns(table, explain)
        ids = {
            f"input_{name}" if name in ("row", *scores) else name: cells[block]
            for name, cells in cases.ids.items()
        }
        write_rows(file, {"row": start + np.arange(table.rows), **ids, **scores}, header=not start)
