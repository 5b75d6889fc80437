"""The column of classes: merged as `classes:` says, and free of notes and means."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tenfold.core.table import Column
from tenfold.data.reading.categories import matcher
from tenfold.data.reading.cells import Cells, Numbers, Texts
from tenfold.data.reading.columns import ColumnReader, Profile, Role, categories
from tenfold.data.reading.formats import TableFile, TypedTable
from tenfold.data.reading.noncases import LAST_ROWS
from tenfold.data.reading.numerals import plain_value
from tenfold.errors import TableError, listing

Classes = Mapping[str, Sequence[str]]  # class: the target's values that it takes in


def read_target(
    cells: Texts, role: Role, classes: Classes, reader: ColumnReader
) -> tuple[Column, Profile]:
    if not classes:
        return categories(reader.filled(cells, role), role)
    class_of = merger(classes, role.exact)
    cells = cells.renamed(lambda code: class_of(role.labels.get(code, code)) or class_of(code))
    filled = reader.filled(cells, role, classes)
    if others := sorted(set(filled.texts.to_pylist()).difference(classes)):
        raise TableError(
            f"the target {role.name!r} also holds {listing(others)}. In the study file, add each "
            "to a class under `classes:`, or to `missing:`.",
            keys=["classes", "missing"],
        )
    return categories(filled, replace(role, exact=True, labels={name: name for name in classes}))


def merger(classes: Classes, exact: bool) -> Callable[[str], str | None]:
    """A function from a value of the target to its class. A class's name stands for itself."""
    class_of: dict[str, str] = {}
    for name, values in classes.items():
        for value in values:
            if class_of.setdefault(value, name) != name:
                raise TableError(f"`classes:` lists {value!r} twice. Keep one.", keys=["classes"])
    class_of = {name: name for name in classes} | class_of
    match = matcher(class_of, exact)
    return lambda text: class_of.get(text if (value := match(text)) is None else value)


def check_lone_classes(file: TableFile, target: Column, others: Sequence[Cells]) -> list[str]:
    """Refuse a class of one row that is a note or a mean, and give notes on the rest."""
    counts = target.counts()
    if (counts > 1).sum() < 2 or file.layout.spans or isinstance(file, TypedTable):
        return []
    rows = np.flatnonzero(np.append(counts == 1, False)[target.values]).tolist()
    for row in rows:
        label, last = target.labels[target.values[row]], row >= len(target.values) - LAST_ROWS
        if (last and _is_odd_number(label, target.labels)) or all(
            _is_blank(c, row) for c in others
        ):
            first, line = file.locate([0, row])
            spans = [f"{first}-{line - 1}"] if line > first else []
            spans += [] if last and spans else [f"{line + 1}-"]
            raise TableError(
                f"{file.unit} {line:,} looks like a note or a mean, and would be the only case of "
                f"the class {label[:40]!r}. In the study file, say which {file.unit}s hold cases: "
                f"`lines: {', '.join(spans)}` leaves it out, and `lines: {first}-` keeps it.",
                keys=["lines"],
            )
    labels = [target.labels[target.values[row]] for row in rows[:5]]
    places = file.places(rows[:5]) if rows else []
    return [
        f"The class {label!r} is only in {at}." for label, at in zip(labels, places, strict=True)
    ]


def _is_blank(cells: Cells, row: int) -> bool:
    if isinstance(cells, Numbers):
        return bool(np.isnan(cells.values[row]))
    return not cells.spellings[int(cells.codes[row])].as_py().strip()


def _is_odd_number(label: str, classes: Iterable[str]) -> bool:
    """Whether a class is a number that is not next to another, as a mean or a total would be."""
    value = plain_value(label)
    return value is not None and not {value - 1, value + 1} & set(map(plain_value, classes))
