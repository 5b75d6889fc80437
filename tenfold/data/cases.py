"""Read new cases as the training table was read."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tenfold.core.table import Column, Table, translate
from tenfold.data.reading.cells import Gatherer, Texts
from tenfold.data.reading.columns import ColumnReader, Filled, spelling_key
from tenfold.data.reading.formats import TableFile
from tenfold.data.reading.kinds import named_as_id
from tenfold.data.reading.layout import Layout, ReadOptions
from tenfold.data.reading.numerals import marker_spellings, plain_value
from tenfold.data.reading.opening import open_table
from tenfold.errors import TableError, listing


@dataclass(frozen=True)
class Cases:
    """The columns asked for, and the text of those that identify a row."""

    table: Table
    ids: dict[str, pa.Array]


def read_cases(
    path: Path, schema: dict[str, Any], names: Sequence[str], options: ReadOptions | None = None
) -> Cases:
    """Read the columns `names`, typed as in the `Reading` that gave `schema`.

    A categorical column has the training states, followed by any that are new.
    """
    options = options or ReadOptions(encoding=schema["encoding"])
    options = replace(options, missing=(*schema["missing"], *options.missing))
    trained = {column["name"]: column for column in schema["columns"]}
    with open_table(Path(path), options, [*trained, *names]) as file:
        layout = file.layout
        if not layout.headed and schema["width"]:
            layout.names = _names_by_position(layout, schema)
            _check_not_shifted(file, schema)
        else:
            layout.names = _names_as_trained(layout, [*trained, *names])
        _check_names(layout, names, trained)
        ids = [
            name
            for name in layout.names
            if (trained[name]["kind"] == "identifier" if name in trained else named_as_id(name))
        ]
        numeric = {name for name in names if trained.get(name, {}).get("kind") == "numeric"}
        # 1,234 means what it did in training only in a file written the same way.
        alike = file.separator is not None and file.separator == schema["separator"]
        inherited = schema["decimal"] if alike else None
        likely = options.decimal or layout.decimal or inherited
        gatherer = Gatherer(file, marker_spellings(options.missing), likely)
        cells = gatherer.gather({*names, *ids}, {*names, *ids} - numeric)
        reader = ColumnReader(options.missing, options.decimal, likely, file.places)
        columns = []
        for name in names:
            each = cells[name]
            if name in numeric or not isinstance(each, Texts):
                columns.append(reader.numbers(each, name))
            else:
                states = trained.get(name, {}).get("states", [])
                columns.append(_onto_states(name, reader.filled(each), states))
        texts = {name: each for name in ids if isinstance(each := cells[name], Texts)}
        return Cases(
            Table(columns, gatherer.rows),
            {name: each.cells().cast(pa.string()) for name, each in texts.items()},
        )


def _names_by_position(layout: Layout, schema: dict[str, Any]) -> list[str]:
    """Without a header, the columns must be those of training, with or without the target."""
    width = schema["width"]
    names = [f"column_{position}" for position in range(1, width + 1)]
    if len(layout.names) >= width >= layout.reach:
        return layout.names
    if len(layout.names) == width - 1 and schema["target"] in names:
        return [name for name in names if name != schema["target"]]
    raise TableError(
        f"it has no header and {len(layout.names):,} columns, where the training table had "
        f"{width:,}. Give it the same columns, or a header with the names {listing(names, 3)}."
    )


def _check_not_shifted(file: TableFile, schema: dict[str, Any]) -> None:
    """A file that is one column short may lack its identifier, and not the target."""
    names, columns = file.layout.names, schema["columns"]
    identifiers = [i for i, each in enumerate(columns) if each["kind"] == "identifier"]
    if schema["target"] in names or schema["target"] is None or not identifiers:
        return
    place = next(i for i, each in enumerate(columns) if each["name"] == schema["target"])
    suspect = names[place - (identifiers[0] < place)]
    cells = Gatherer(file, (), None).gather({suspect}, {suspect})[suspect]
    found = (
        {text.strip() for text in cells.spellings.to_pylist()} if isinstance(cells, Texts) else {""}
    )
    if found <= set(columns[place]["states"]):
        raise TableError(
            f"it has no header and one column fewer than the training table, yet seems to hold "
            f"the target. Give it all columns, or a header with the names {listing(names, 3)}."
        )


def _names_as_trained(layout: Layout, trained: Iterable[str]) -> list[str]:
    """The file's names, respelled where they differ from those of training only in case."""
    absent = _unambiguous(set(trained).difference(layout.names), str.casefold)
    unique = set(_unambiguous(layout.names, str.casefold).values()).difference(trained)
    return [absent.get(name.casefold(), name) if name in unique else name for name in layout.names]


def _check_names(layout: Layout, names: Sequence[str], trained: Iterable[str]) -> None:
    present = set(layout.names)
    if lacking := [name for name in names if name not in present]:
        found = f"Its columns are {listing(layout.names)}."
        raise TableError(
            f"it lacks the column{'s' * (len(lacking) > 1)} {listing(lacking)}. "
            + (found if layout.headed else "Give it a header with the training table's names.")
        )
    for repeat, name in layout.repeats.items():
        if name in names and repeat not in trained:
            raise TableError(f"it has two columns named {name!r}. Rename or delete one.")


def _onto_states(name: str, filled: Filled, states: Sequence[str]) -> Column:
    code = {state: index for index, state in enumerate(states)}
    by_spelling, by_value = _unambiguous(states, spelling_key), _unambiguous(states, plain_value)
    by_value.pop(None, None)
    found = [
        text
        if text in code
        else by_spelling.get(spelling_key(text)) or by_value.get(plain_value(text), text)
        for text in filled.texts.to_pylist()
    ]
    for state in sorted(set(found).difference(code)):
        code[state] = len(code)
    new_codes = np.array([code[state] for state in found], dtype=int)
    return Column(name, translate(filled.codes, new_codes), tuple(code))


def _unambiguous(texts: Iterable[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    """Each text by its key, unless another has the same key."""
    groups = defaultdict(list)
    for text in texts:
        groups[key(text)].append(text)
    return {each: group[0] for each, group in groups.items() if len(group) == 1}
