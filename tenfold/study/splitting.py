"""From a dataset to its parts: by chance, by site or by time."""

import re

import numpy as np

from tenfold.core.storage import Record
from tenfold.core.table import Column
from tenfold.data.dataset import Dataset
from tenfold.data.dates import Order, day_numbers
from tenfold.errors import located
from tenfold.study.parts import Split, make_split


def split_dataset(dataset: Dataset, holdout: Record | None, cv: Record, seed: int) -> Split:
    sites = dataset.table[cv["by"]].values if cv["by"] else None
    later = None
    if holdout and holdout["column"]:
        with located(f"the column {holdout['column']!r}"):
            later = _later(dataset.table[holdout["column"]], holdout["from"], holdout["order"])
    return make_split(dataset.target.values, dataset.groups, holdout, cv, seed, sites, later)


def _later(column: Column, start: str, order: Order | None) -> np.ndarray:
    if column.numeric:
        try:
            return column.values >= float(start)
        except ValueError:  # the numbers may be dates, as 20201231 is
            column = column.numbered()
    if re.fullmatch(r"\d{4}", start):
        start += "-01-01"
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?", start):
        days = day_numbers(column.labels, order) + day_numbers([start])
    else:  # it is written as the column's dates are
        days = day_numbers([*column.labels, start], order)
    return np.array(days)[column.values] >= days[-1]
