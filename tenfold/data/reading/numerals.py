"""Numbers and gaps as people write them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenfold.data.arrow import keep, matches, to_numpy

# Spelled out rather than folded, since Na is sodium and Nan is a name.
MISSING_MARKERS = (
    *("", "?", "NA", "na", "N/A", "n/a", "N/a", "#N/A", "<NA>"),
    *("NaN", "nan", "NAN", "NULL", "null", "Null"),
)
_SPACES = " \u00a0\u202f'’"


def _number_pattern(mark: str, grouping: str) -> str:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACES}]\d{{3}})+)"
    return rf"[-+−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_POINT, _COMMA = (re.compile(NUMBER[mark], re.ASCII).fullmatch for mark in ".,")


def marker_spellings(extra: Iterable[str]) -> frozenset[str]:
    """Every cell that means a gap, given the markers that a study adds."""
    spellings = set(MISSING_MARKERS)
    for marker in map(str.strip, extra):
        spellings |= {marker, marker.lower(), marker.upper(), marker.capitalize()}
        if re.fullmatch(r"-?\d+", marker):
            spellings |= {marker + zeros for zeros in (".0", ".00", ",0", ",00")}
    return frozenset(spellings)


def is_number(cell: str) -> bool:
    return bool(_POINT(cell) or _COMMA(cell))


def plain_value(cell: str) -> float | None:
    """The value of a number with either decimal mark and no grouping."""
    plain = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", cell, re.ASCII)
    return float(cell.replace(",", ".")) if plain else None


def evident_mark(columns: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark, if columns of numbers prove one: 1,5 does, but 1,234 does not."""
    marks = set()
    for column in columns:
        cells = set(column).difference(MISSING_MARKERS)
        marked = [cell for cell in cells if "," in cell or "." in cell]
        if marked and sum(map(is_number, cells)) >= 0.9 * len(cells):
            marks |= {
                "." if _POINT(c) else "," for c in marked if bool(_POINT(c)) != bool(_COMMA(c))
            }
    return marks.pop() if len(marks) == 1 else None


def column_mark(texts: pa.Array) -> str | None:
    """The decimal mark under which more of these cells are numbers, if there is one."""
    points, commas = (matches(texts, NUMBER[mark]).sum() for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def parse_numbers(texts: pa.Array, mark: str) -> np.ndarray:
    """Each cell's value, or NaN if it is no finite number."""
    values = np.full(len(texts), np.nan)
    valid = matches(texts, NUMBER[mark])
    if valid.any():
        digits = pc.replace_substring(keep(texts, valid), "−", "-")
        digits = pc.replace_substring_regex(digits, rf"[^-\deE{mark}]", "")
        values[valid] = to_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
        values[np.isinf(values)] = np.nan
    return values
