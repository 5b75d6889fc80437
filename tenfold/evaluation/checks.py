"""Reasons to distrust a result. Each check gives what it found, and the mend."""

from collections.abc import Iterator, Sequence

import numpy as np

from tenfold.bayes.binning import bin_codes, mdl_cuts
from tenfold.bayes.counting import row_patterns
from tenfold.core.exhibits import Check
from tenfold.core.measures import Measure
from tenfold.core.table import Column
from tenfold.data.dataset import Dataset
from tenfold.errors import listing
from tenfold.study.parts import Split

FEW_CASES = 20
_SAMPLE = 50_000


def check_data(dataset: Dataset, split: Split) -> Iterator[Check]:
    yield from _giveaways(dataset.take(split.pool[:: len(split.pool) // _SAMPLE + 1]))
    sides = np.full(dataset.table.rows, -1)  # the fold of each row; -1 in the holdout
    sides[split.pool] = split.assignments[0]
    yield from _repeated_ids(dataset, sides)
    yield from _duplicates(dataset, sides)
    if dataset.groups is not None and np.bincount(dataset.groups).max() == 1:
        yield Check(
            "idle group",
            f"Every row has its own {dataset.group_name!r}, so `group:` keeps no rows together.",
            "If some rows share a patient or site, group by a column that names just that.",
        )
    target = dataset.target
    counts = zip(target.labels, target.take(split.pool).counts().tolist(), strict=True)
    if rare := [f"{name!r} ({count})" for name, count in counts if count < FEW_CASES]:
        yield Check(
            "few cases",
            f"Fewer than {FEW_CASES} rows are there to learn from in {', '.join(rare[:8])}"
            f"{f' and {len(rare) - 8} more classes' if len(rare) > 8 else ''}, so results by "
            "class are very uncertain.",
            "Collect more cases, or merge such a class with a related one.",
        )


def _giveaways(dataset: Dataset) -> Iterator[Check]:
    """Columns that alone, gaps included, get 97% right and nine tenths of the baseline's errors."""
    labels, classes = dataset.target.values, len(dataset.target.labels)
    enough = max(0.97, 1 - 0.1 * (1 - np.bincount(labels).max() / len(labels)))
    for column in dataset.features:
        values = column.values
        codes = bin_codes(values, mdl_cuts(values, labels, classes)) if column.numeric else values
        counts = np.zeros((int(codes.max()) + 2, classes))
        np.add.at(counts, (codes, labels), 1)
        best = counts.max(axis=1)
        right = best[best > 1].sum() / len(labels)  # a lone row predicts only itself
        if right >= enough:
            yield Check(
                "giveaway",
                f"The column {column.name!r} alone gives the class of {right:.1%} of rows.",
                "If it is recorded after the outcome or derived from it, add it to `drop:`.",
            )


def _straddling(keys: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The rows whose key also stands on another side of a split."""
    some_side = np.empty(keys.max() + 1, int)
    some_side[keys] = sides
    return np.bincount(keys, some_side[keys] != sides)[keys] > 0


def _repeated_ids(dataset: Dataset, sides: np.ndarray) -> Iterator[Check]:
    for profile in dataset.account["columns"]:
        column = dataset.table[profile["name"]]
        if profile["kind"] == "identifier" and not column.numeric and not column.missing.all():
            known = ~column.missing
            if count := _straddling(column.values[known], sides[known]).sum():
                yield Check(
                    "repeated id",
                    f"{count:,} rows share their {column.name!r} with a row on the other side of "
                    "a split, so models are tested on cases that they have seen.",
                    f"Set `group:` to {column.name!r}.",
                )


def _duplicates(dataset: Dataset, sides: np.ndarray) -> Iterator[Check]:
    """Equal rows are normal among a few categories, so only those beyond chance count."""
    rows = dataset.table.rows
    patterns, chance = dataset.target.values, np.ones(rows)  # that another row equals this one
    for column in dataset.features:
        codes = _codes(column)
        chance *= (np.bincount(codes) / rows)[codes]
        patterns = row_patterns([patterns, codes], rows)
        if patterns.max() == rows - 1:
            return
    copies = _straddling(patterns, sides)
    expected, unusual = np.minimum(chance * rows, 1).sum(), chance * rows < 0.01
    if copies.sum() > 10 * expected or copies[unusual].sum() > max(unusual.sum() / 2, 20):
        yield Check(
            "duplicates",
            f"{copies.sum():,} of {rows:,} rows have an exact copy on the other side of a split, "
            "which flatters models that memorise.",
            "If copies are one case, remove them, or set `group:` to a column that names the case.",
        )


def _codes(column: Column) -> np.ndarray:
    return np.unique(column.values, return_inverse=True)[1] if column.numeric else column.values + 1


def check_baseline(weak: Sequence[str], measure: Measure) -> Iterator[Check]:
    if weak:
        yield Check(
            "baseline",
            f"By {measure.title}, {listing(weak)} did not clearly beat always giving the same "
            "answer.",
            "Add rows or better features. Where a rare class matters most, `metric:` and "
            "`costs:` can say so.",
        )
