"""The data, as the report describes it."""

from collections.abc import Iterator, Sequence

import numpy as np

from tenfold.core.storage import Record
from tenfold.core.table import Column
from tenfold.data.dataset import Dataset
from tenfold.errors import TenfoldError
from tenfold.study.parts import Split

MAX_VIEW_ROWS = 1500
_MAX_SUBGROUPS = 50


def describe_data(dataset: Dataset, split: Split, settings: Record) -> Record:
    target, account = dataset.target, dataset.account
    return {
        "rows_read": account["rows_read"],
        "rows": dataset.table.rows,
        "cv_rows": len(split.pool),
        "holdout_rows": len(split.holdout),
        "groups": None if dataset.groups is None else len(np.unique(dataset.groups)),
        "class_counts": target.counts().tolist(),
        "cv_class_counts": target.take(split.pool).counts().tolist(),
        "notes": account["notes"],
        "columns": account["columns"],
        "by_class": [_by_class(column, target) for column in dataset.features],
        "counts": [
            count
            | {"rows": int((_numbers(dataset, count["column"], "counts") > count["above"]).sum())}
            for count in settings["counts"]
        ],
        "views": [_view(view, dataset, split.pool) for view in settings["views"]],
    }


def _by_class(column: Column, target: Column) -> Record:
    """In each class, a feature's gaps, and its quartiles or the count of each state."""
    parts = [column.take(target.values == label) for label in range(len(target.labels))]
    record: Record = {"name": column.name, "missing": [int(part.missing.sum()) for part in parts]}
    if column.numeric:
        known = [part.values[~part.missing] for part in parts]
        quartiles = [np.quantile(v, [0.25, 0.5, 0.75]).tolist() if len(v) else None for v in known]
        return record | {"quartiles": quartiles}
    counts = np.transpose([part.counts() for part in parts]).tolist()
    return record | {"states": dict(zip(column.labels, counts, strict=True))}


def _numbers(dataset: Dataset, name: str, key: str) -> np.ndarray:
    if not dataset.table[name].numeric:
        raise TenfoldError(f"`{key}:` needs numeric columns, and {name!r} is not. Name another.")
    return dataset.table[name].values


def _view(view: Record, dataset: Dataset, pool: np.ndarray) -> Record:
    """Two columns of the rows outside the holdout, thinned to what a plot can show."""
    points = np.array([_numbers(dataset, view[axis], "views")[pool] for axis in "xy"])
    complete = ~np.isnan(points).any(axis=0)
    if not complete.any():
        raise TenfoldError(f"no row has both {view['x']!r} and {view['y']!r}. Change `views:`.")
    points, labels = points[:, complete], dataset.target.values[pool][complete]
    means, sds = points.mean(axis=1, keepdims=True), points.std(axis=1, keepdims=True)
    if view["standardise"]:
        points = (points - means) / np.where(sds > 0, sds, 1)
    shown = slice(None, None, len(labels) // MAX_VIEW_ROWS + 1)
    return view | {
        "sds": sds.ravel().tolist(),
        "points": points[:, shown].tolist(),
        "labels": labels[shown].tolist(),
    }


def subgroups(dataset: Dataset, names: Sequence[str]) -> Iterator[Column]:
    """Each column as categories: a numeric one with many values is cut at its quartiles."""
    for name in names:
        column = dataset.table[name]
        if column.numeric:
            known = column.values[~column.missing]
            cuts = np.unique(known)
            states = [f"{value:g}" for value in cuts[:11]]
            if len(cuts) > 10:
                cuts = np.unique(np.quantile(known, [0.25, 0.5, 0.75, 1], method="lower"))
                lows = [f"{known.min():g}", *(f"over {cut:g}" for cut in cuts)]
                states = [f"{low} to {cut:g}" for low, cut in zip(lows, cuts, strict=False)]
            codes = np.where(column.missing, -1, cuts.searchsorted(column.values))
            column = Column(name, codes, tuple(states))
        if not 0 < len(column.labels) <= _MAX_SUBGROUPS:
            raise TenfoldError(
                f"`subgroups:` needs columns of 1 to {_MAX_SUBGROUPS} categories, and {name!r} "
                "is not one. Name another."
            )
        codes = np.where(column.missing, len(column.labels), column.values)
        yield Column(name, codes, (*column.labels, "(missing)"))
