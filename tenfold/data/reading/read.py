"""Read a table as people save it: delimited text, xlsx or Parquet. See docs/tables.md.

`opening` picks the format, `layout` finds the header, `cells` gathers the columns, and `columns`
types them by the rules in `kinds`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tenfold.core.table import MISSING, Column, Table
from tenfold.data.reading.cells import Cells, Gatherer, Numbers, Texts
from tenfold.data.reading.columns import ColumnReader, Profile, Role
from tenfold.data.reading.kinds import named_as_id, named_like_id
from tenfold.data.reading.layout import ReadOptions
from tenfold.data.reading.numerals import marker_spellings
from tenfold.data.reading.opening import open_table
from tenfold.errors import listing


@dataclass(frozen=True)
class Reading:
    """A table, and an account of how it was read."""

    names: list[str]  # of all the file's columns, read or not
    table: Table
    profiles: list[Profile]
    notes: list[str]
    schema: dict[str, Any]  # for `read_cases`; saved in models, so its format must last


def read_table(
    path: Path,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    *,
    target: str | None = None,
    group: str | None = None,
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
    unused: Collection[str] = (),
    only: Collection[str] | None = None,
) -> Reading:
    """Read and type a file's columns, or `only` some. Names that the file lacks are ignored.

    `categorical` and `numeric` declare types, and an `unused` column never causes an error.
    The `target` is categorical. Rows without one, such as totals, keep their place in the table,
    but are gaps in every other column and count in no other profile.
    The `group` is unused, and its spellings are matched as those of categories are.
    """
    declared = dict.fromkeys(numeric, "numeric") | dict.fromkeys(categorical, "categorical")
    if target is not None:
        declared[target] = "categorical"
    with open_table(Path(path), options) as file:
        layout = file.layout
        wanted = set(layout.names if only is None else only)
        repeats = {new: old for new, old in layout.repeats.items() if new in wanted}
        spelled = {*repeats, *repeats.values(), *([] if target is None else [target])}
        spelled |= {name for name in wanted if _needs_spelling(name, declared.get(name))}
        decimal = options.decimal or layout.decimal
        gatherer = Gatherer(file, marker_spellings(options.missing), decimal)
        cells = gatherer.gather(wanted | spelled, spelled)
        names = [name for i, name in enumerate(layout.names) if i not in gatherer.blank_columns]

        def places(rows: Sequence[int]) -> list[str]:
            return file.places(
                rows if labelled is None else np.flatnonzero(labelled)[rows].tolist()
            )

        reader = ColumnReader(options.missing, options.decimal, decimal, places)
        labelled = _labelled_rows(cells.get(target or ""), reader)
        copies = {new for new, old in repeats.items() if _equal(cells[new], cells[old], labelled)}
        columns, profiles, described = [], [], []
        for name in filter(wanted.__contains__, names):
            idle = name in unused or name in copies or name == group
            first, named = name == names[0], name not in layout.unnamed
            role = Role(name, declared.get(name), idle, first, named, name == group)
            if labelled is None or name == target:
                column, profile = reader.read(cells.pop(name), role)
            else:
                column, profile = reader.read(cells.pop(name).keep(labelled), role)
                column = _with_gaps(column, labelled)
            profile = replace(profile, kind="copy") if name in copies else profile
            columns.append(column)
            profiles.append(profile)
            described.append(_describe(column, profile, role))

    commas = bool(reader.comma_columns) or layout.decimal == ","
    schema = {
        "version": 1,
        "encoding": options.encoding,
        "separator": file.separator,
        "decimal": decimal or ("," if commas else None),
        "missing": list(options.missing),
        "width": None if layout.headed else layout.names.index(names[-1]) + 1,
        "target": target,
        "columns": described,
    }
    notes = layout.notes + _notes(gatherer, reader, commas and options.decimal != ".")
    if layout.headed and (unnamed := [name for name in names if name in layout.unnamed]):
        notes.append(f"Columns without a name were named by position: {listing(unnamed)}.")
    return Reading(names, Table(columns, gatherer.rows), profiles, notes, schema)


def _needs_spelling(name: str, declared: str | None) -> bool:
    """Whether 1.1 and 1.10, or 7 and 007, could be different things in this column."""
    return declared == "categorical" if declared else named_as_id(name) or named_like_id(name)


def _labelled_rows(target: Cells | None, reader: ColumnReader) -> np.ndarray | None:
    """Which rows have a target, unless all or none do."""
    if not isinstance(target, Texts):
        return None
    labelled = reader.filled(target).codes != MISSING
    return labelled if labelled.any() and not labelled.all() else None


def _equal(one: Cells, other: Cells, rows: np.ndarray | None) -> bool:
    if isinstance(one, Numbers) or isinstance(other, Numbers):
        return False
    if rows is not None:
        one, other = one.keep(rows), other.keep(rows)
    return one.cells().equals(other.cells())


def _with_gaps(column: Column, rows: np.ndarray) -> Column:
    """The column's cells at these rows, and gaps between."""
    values = np.full(len(rows), np.nan if column.numeric else MISSING, column.values.dtype)
    values[rows] = column.values
    return replace(column, values=values)


def _describe(column: Column, profile: Profile, role: Role) -> dict[str, Any]:
    """A column's entry in the schema. Cell values go in only where a model may use them."""
    entry: dict[str, Any] = {"name": column.name, "kind": profile.kind}
    if not role.unused and "categorical" in (profile.kind, role.declared):
        entry["states"] = list(column.labels)
    return entry


def _notes(gatherer: Gatherer, reader: ColumnReader, decimal_commas: bool) -> list[str]:
    notes = []
    if rows := gatherer.empty_rows:
        notes.append(f"Skipped {rows:,} empty row{'s' * (rows > 1)}.")
    if gatherer.totals_row:
        notes.append("Skipped the last row, which holds totals.")
    if columns := len(gatherer.blank_columns):
        notes.append(f"Skipped {columns:,} column{'s' * (columns > 1)} with no name and no cells.")
    if groups := reader.merged_groups:
        notes.append(f"Spellings were merged in {groups:,} of the groups.")
    if decimal_commas:
        notes.append("Commas in numbers were read as decimal marks.")
    if reader.grouped_columns:
        notes.append(
            f"The marks in {listing(reader.grouped_columns)} were read as grouping thousands, "
            "since other columns use the other mark for decimals."
        )
    return notes
