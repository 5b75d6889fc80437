"""Find the header among a file's first rows, and name the columns."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from tenfold.data.reading.limits import check_size
from tenfold.data.reading.numerals import evident_mark, is_number, marker_spellings, plain_value
from tenfold.errors import TableError, listing

SAMPLE_ROWS = 500
_TITLE_ROWS = 50
_SAMPLE_COLUMNS = 100


@dataclass(frozen=True)
class ReadOptions:
    """The study keys that settle what a file leaves open. None means: detect it."""

    header: int | bool | None = None
    sheet: str | int | None = None
    separator: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None
    missing: tuple[str, ...] = ()


class Row(NamedTuple):
    """Trimmed cells, and the lines of the file that they span, counted from 1."""

    first: int
    last: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((i for i in range(len(self.cells), 0, -1) if self.cells[i - 1]), 0)


@dataclass
class Layout:
    """Where a file's data start and what its columns are called."""

    names: list[str]
    unnamed: set[str]
    repeats: dict[str, str]  # new name: the name that it repeats
    headed: bool = True
    skip: int = 0  # lines above the data
    reach: int = 0  # columns up to the last that the first rows fill
    decimal: str | None = None  # the mark that the first rows prove
    notes: list[str] = field(default_factory=list)


def name_columns(header: Sequence[str]) -> Layout:
    """An empty name becomes column_N, by position; a repeat of x becomes x_2, then x_3."""
    header = [re.sub(r"\s*[\r\n]\s*", " ", name.strip()) for name in header]
    layout = Layout([], set(), {})
    taken, seen = set(header), Counter[str]()
    for position, given in enumerate(header, 1):
        stem = name = given or f"column_{position}"
        if not given or seen[given]:
            while name in taken:
                seen[stem] += 1
                name = f"{stem}_{max(seen[stem], 2)}"
            if given:
                layout.repeats[name] = given
            else:
                layout.unnamed.add(name)
        seen[stem] = seen[stem] or 1
        taken.add(name)
        layout.names.append(name)
    if layout.repeats:
        layout.notes.append(f"Repeated names were given a number: {listing(layout.repeats)}.")
    return layout


def find_layout(
    rows: list[Row], options: ReadOptions, unit: str, expected: Collection[str] = ()
) -> Layout:
    """Lay out a table from its first non-empty rows, which `unit` calls lines or rows.

    With `expected`, the header is the row that holds most of those names.
    """
    if not rows:
        raise TableError("it is empty.")
    check_size(0, max(len(row.cells) for row in rows))
    index = _header_index(rows, options, unit, expected)
    header = None if index is None else rows[index]
    start = _bare_titles(rows) if index is None else index + 1
    body = rows[start:]
    if not body:
        raise TableError("it has a header but no rows of data.")

    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    if header is None:
        layout = name_columns([""] * width)
        layout.notes.append("There is no header: the columns are named column_1, column_2, ...")
    else:
        usual = (row for row in body if len(row.cells) == width)
        if header.reach > width or any(row.reach > len(header.cells) for row in usual):
            width = len(header.cells)  # more than a trailing separator: those rows are ragged
        layout = name_columns((header.cells + [""] * width)[:width])
    if titles := rows[: start if index is None else index]:
        first, last = titles[0].first, titles[-1].last
        span = f"{unit} {first}" if first == last else f"{unit}s {first} to {last}"
        layout.notes.insert(0, f"Skipped {span}, above the table.")
    layout.headed = header is not None
    layout.skip = rows[start - 1].last if start else 0
    layout.reach = max(row.reach for row in body)
    layout.decimal = evident_mark(_columns(body))
    return layout


def _header_index(
    rows: list[Row], options: ReadOptions, unit: str, expected: Collection[str]
) -> int | None:
    if isinstance(options.header, bool):
        return 0 if options.header else None
    if options.header is not None:
        for index, row in enumerate(rows):
            if row.first == options.header:
                return index
        raise TableError(
            f"`header: {options.header}` names a {unit} that is empty or past the end. "
            f"The first {unit} with cells is {rows[0].first}.",
            keys=["header"],
        )
    if expected:
        folded = {name.casefold() for name in expected}
        hits = [len(folded.intersection(map(str.casefold, r.cells))) for r in rows[:_TITLE_ROWS]]
        return hits.index(max(hits)) if any(hits) else None
    return _detect_header(rows, marker_spellings(options.missing), unit)


def _detect_header(rows: list[Row], markers: Collection[str], unit: str) -> int | None:
    """A header is unlike the cells below it, and fuller than any title above it."""
    if len(rows) == 1:
        return None if any(map(is_number, rows[0].cells)) else 0
    usual = sorted(row.filled for row in rows)[len(rows) // 2]
    verdicts: dict[int, str] = {}
    fullest = 0
    for index, row in enumerate(rows[: min(_TITLE_ROWS, len(rows) - 1)]):
        if row.filled > max(fullest, usual / 2):
            verdicts[index] = _judge(row, rows[index + 1 :], markers)
            if verdicts[index] == "data" and len(verdicts) > 1:
                break
        fullest = max(fullest, row.filled)
    if headers := [index for index, verdict in verdicts.items() if verdict == "header"]:
        return headers[-1]
    first = min(verdicts, default=0)
    if verdicts.get(first) == "data" and first <= _bare_titles(rows):
        return None
    row = rows[first if verdicts.get(first) == "unclear" else 0]
    raise TableError(
        f"{unit} {row.first} ({listing(filter(None, row.cells), 4)}) could be column names or "
        f"data. In the study file, set `header: {row.first}` if it holds the names (or the number "
        f"of the {unit} that does), or `header: false` if there are none.",
        keys=["header"],
    )


def _judge(
    row: Row, below: list[Row], markers: Collection[str]
) -> Literal["header", "data", "unclear"]:
    """Let each column vote on whether the row's cell belongs with those below."""
    votes = Counter[str]()
    cells = _ends(row.cells)
    for cell, column in zip(cells, _columns(below, len(row.cells)), strict=False):
        counts = Counter(each for each in column if each not in markers)
        if cell in markers or not counts:
            continue
        total = counts.total()
        numeric = sum(n for each, n in counts.items() if is_number(each)) > 0.8 * total
        if numeric:
            votes["fits" if is_number(cell) else "word"] += 1
        elif cell in counts:
            votes["fits"] += 1
        elif len(counts) < total:
            # The share of values seen once is the chance that a data cell is new (Good-Turing).
            once = sum(n == 1 for n in counts.values())
            votes["surprise" if once <= 0.05 * total else "new"] += 1
    odd = votes["word"] + votes["surprise"] + votes["new"]
    if votes["word"] and odd > votes["fits"]:
        return "header"
    if not votes["fits"]:
        return "header" if votes["surprise"] or votes["new"] > 1 else "unclear"
    if votes["word"] or votes["surprise"] or (_counts_up(row) and not _counts_up(below[0])):
        return "unclear"
    return "data"


def _counts_up(row: Row) -> bool:
    """Whether the row's numbers rise in equal steps, as years or wavelengths in a header do."""
    values = [value for value in map(plain_value, row.cells) if value is not None]
    steps = {round(after - before, 6) for before, after in pairwise(values)}
    return len(values) > 2 and len(steps) == 1 and steps.pop() > 0


def _bare_titles(rows: list[Row]) -> int:
    """How many leading lines cannot be data, having no separator where the table has them."""
    return next((index for index, row in enumerate(rows) if len(row.cells) > 1), 0)


def _ends(cells: list[str]) -> list[str]:
    """Enough of a wide row to judge it by. Labels stand at either end."""
    half = _SAMPLE_COLUMNS // 2
    return cells if len(cells) <= _SAMPLE_COLUMNS else cells[:half] + cells[-half:]


def _columns(rows: list[Row], width: int | None = None) -> list[tuple[str, ...]]:
    width = width or len(rows[0].cells)
    return list(zip(*(_ends((row.cells + [""] * width)[:width]) for row in rows), strict=True))
