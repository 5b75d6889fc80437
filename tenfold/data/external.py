"""A second labelled table, read as the study's own was."""

from pathlib import Path

import numpy as np

from tenfold.data.cases import read_cases
from tenfold.data.dataset import Dataset
from tenfold.data.reading.layout import ReadOptions
from tenfold.data.reading.read import read_table
from tenfold.errors import TableError, listing


def read_external(path: Path, original: Dataset, features: list[str]) -> Dataset:
    name, classes, schema = original.target_name, original.target.labels, original.account["schema"]
    table = read_cases(path, schema, [name, *features]).table
    if strange := [label for label in table[name].seen().labels if label not in classes]:
        raise TableError(
            f"{path}: the column {name!r} holds {listing(strange)}, but the study's classes are "
            f"{listing(classes)}. Spell the classes alike in both tables."
        )
    rows = np.flatnonzero(~table[name].missing)
    if not len(rows):
        raise TableError(f"{path}: the column {name!r} is empty. Validation needs known classes.")
    groups = []
    if group := original.group_name:
        options = ReadOptions(encoding=schema["encoding"], missing=tuple(schema["missing"]))
        groups = [
            each.numbered() for each in read_table(path, options, group=group, only=[group]).table
        ]
    account = {"rows_read": table.rows, "rows": len(rows), "grouped": bool(groups)}
    table = table.with_columns([table[name].recode(classes), *groups]).take(rows)
    return Dataset(table, rows, name, features, group if groups else None, account)
