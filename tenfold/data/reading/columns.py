"""Turn one column's cells into numbers or categories, and account for every change."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenfold.core.table import MISSING, Column, code_type, translate
from tenfold.data.arrow import keep, matches, strings, to_numpy
from tenfold.data.reading import kinds
from tenfold.data.reading.cells import Cells, Numbers, Texts
from tenfold.data.reading.limits import MAX_CATEGORIES
from tenfold.data.reading.numerals import (
    NUMBER,
    column_mark,
    marker_spellings,
    parse_numbers,
    plain_value,
)
from tenfold.errors import TableError


@dataclass(frozen=True)
class Profile:
    """How a column was read. Only the kinds 'numeric' and 'categorical' make features.

    The others are 'identifier', 'date', 'text', 'constant', 'empty' and 'copy'.
    """

    name: str
    kind: str
    distinct: int
    missing: dict[str, int] = field(default_factory=dict)  # marker: cells; "" is an empty cell
    merged: dict[str, list[str]] = field(default_factory=dict)  # kept spelling: the others


@dataclass(frozen=True)
class Role:
    """What the study and the layout say about a column."""

    name: str
    declared: str | None = None  # 'numeric' or 'categorical'
    unused: bool = False
    first: bool = False
    named: bool = True
    group: bool = False


@dataclass(frozen=True)
class Filled:
    """A column's distinct cells that are not gaps. `codes` has MISSING for the gaps."""

    spellings: pa.Array
    texts: pa.Array  # the spellings, trimmed
    counts: np.ndarray
    codes: np.ndarray
    missing: dict[str, int]


def spelling_key(text: str) -> str:
    """What spellings of one category share: all but case, and the .0 of a whole number."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).casefold())


class ColumnReader:
    """Types the columns of one file."""

    def __init__(
        self,
        missing: Sequence[str],
        decimal: str | None,
        likely_decimal: str | None,
        places: Callable[[Sequence[int]], list[str]],
    ) -> None:
        self._markers = strings(marker_spellings(missing))
        self._sentinels = {v: m for m in missing if (v := plain_value(m.strip())) is not None}
        self._decimal, self._likely_decimal, self._places = decimal, likely_decimal, places
        self.comma_columns: list[str] = []
        self.grouped_columns: list[str] = []
        self.merged_groups = 0

    def read(self, cells: Cells, role: Role) -> tuple[Column, Profile]:
        if isinstance(cells, Numbers):
            return self._measurements(cells.values, self.filled(cells.gaps).missing, role)
        filled = self.filled(cells)
        column, profile = self._typed(filled, role)
        if role.group and not column.numeric:  # P01 and p01 are one patient
            column, merged = _merge_spellings(filled, role.name)
            profile = replace(profile, distinct=len(column.labels), merged={})
            self.merged_groups = len(merged)  # counted, since a report must name no patient
            if len(column.labels) > MAX_CATEGORIES:
                column = replace(column, states=())
        return column, profile

    def _typed(self, filled: Filled, role: Role) -> tuple[Column, Profile]:
        texts, total = filled.texts, int(filled.counts.sum())
        if role.declared == "categorical":
            return _categories(filled, role)
        values = self._values(filled, role)
        numeric = ~np.isnan(values)
        if role.declared is None and len(texts) > 1:
            whole = (values[numeric] % 1 == 0).all()
            if whole and kinds.identified_by_name(role.name, len(texts), total):
                return _labels(filled, role.name, "identifier")
            if whole and numeric.all() and kinds.are_serials(texts, total):
                return _labels(filled, role.name, "identifier")
        if numeric.all():
            return self._measurements(_spread(values, filled), filled.missing, role)
        if role.declared is None and kinds.are_dates(texts):
            return _labels(filled, role.name, "date")
        if not role.unused and (
            role.declared or kinds.are_spoilt_numbers(texts, filled.counts, numeric)
        ):
            raise TableError(
                f"{self._strays(filled, values, role.name)} Mend the cells or, in the study file, "
                "list them under `missing:`, or the column under `categorical:` or `drop:`.",
                keys=["missing", "categorical", "drop"],
            )
        kind = kinds.text_kind(texts, total)
        return (
            _categories(filled, role) if kind == "categorical" else _labels(filled, role.name, kind)
        )

    def numbers(self, cells: Cells, name: str) -> Column:
        """A column that is known to be numeric."""
        if isinstance(cells, Numbers):
            return Column(name, self._without_sentinels(cells.values, {}))
        filled = self.filled(cells)
        values = self._values(filled, Role(name, "numeric"))
        if np.isnan(values).any():
            raise TableError(f"{self._strays(filled, values, name)} Mend or empty the cells.")
        return Column(name, self._without_sentinels(_spread(values, filled), {}))

    def filled(self, cells: Texts) -> Filled:
        texts, counts = cells.trimmed(), cells.counts()
        gap = to_numpy(pc.is_in(texts, value_set=self._markers)) if len(texts) else counts > 0
        if not gap.any():
            return Filled(cells.spellings, texts, counts, cells.codes, {})
        missing = Counter[str]()
        for marker, count in zip(keep(texts, gap).to_pylist(), counts[gap].tolist(), strict=True):
            missing[marker] += count
        codes = translate(cells.codes, np.where(gap, MISSING, np.cumsum(~gap) - 1))
        spellings, texts = keep(cells.spellings, ~gap), keep(texts, ~gap)
        return Filled(spellings, texts, counts[~gap], codes, dict(sorted(missing.items())))

    def _values(self, filled: Filled, role: Role) -> np.ndarray:
        """The value of each distinct cell, or NaN if it is not a number."""
        texts = filled.texts
        mark = self._decimal or column_mark(texts)
        if mark is None:  # every number here reads either way
            mark = self._likely_decimal or "."
            grouped = matches(texts, r".*,.*" if mark == "." else r".*\..*")
            if grouped.any() and matches(texts, NUMBER[mark]).all():
                if self._likely_decimal:
                    self.grouped_columns.append(role.name)
                elif not role.unused:
                    raise TableError(
                        f"column {role.name!r} has {self._examples(filled, grouped, 1)}, where the "
                        'comma could mark decimals or thousands. Set `decimal: ","` in the study '
                        'file for decimals, or `decimal: "."` for thousands.',
                        keys=["decimal"],
                    )
        values = parse_numbers(texts, mark)
        if mark == "," and not np.isnan(values).any() and matches(texts, ".*,.*").any():
            self.comma_columns.append(role.name)
        return values

    def _measurements(
        self, values: np.ndarray, missing: dict[str, int], role: Role
    ) -> tuple[Column, Profile]:
        values = self._without_sentinels(values, missing)
        present = ~np.isnan(values)
        known = values if present.all() else values[present]
        distinct = _sorted_distinct(known)
        kind, column = _by_count(len(distinct), "numeric"), Column(role.name, values)
        if kind == "numeric" and role.declared is None:
            if kinds.are_date_numbers(role.name, distinct):
                kind = "date"
            elif kinds.are_record_numbers(known, distinct, role.first and not role.named):
                kind = "identifier"
        if kind in ("date", "identifier"):
            codes = np.where(present, distinct.searchsorted(values), MISSING)
            named = distinct.tolist() if len(distinct) <= MAX_CATEGORIES else []
            states = tuple(repr(value).removesuffix(".0") for value in named)
            column = Column(role.name, codes.astype(code_type(len(distinct))), states)
        return column, Profile(role.name, kind, len(distinct), missing)

    def _without_sentinels(self, values: np.ndarray, missing: dict[str, int]) -> np.ndarray:
        for sentinel, marker in self._sentinels.items():
            if count := int((values == sentinel).sum()):
                missing[marker] = missing.get(marker, 0) + count
                values = np.where(values == sentinel, np.nan, values)
        return values

    def _strays(self, filled: Filled, values: np.ndarray, name: str) -> str:
        stray = np.isnan(values)
        count = filled.counts[stray].sum()
        return (
            f"column {name!r} should hold numbers, but {count:,} of its cells "
            f"{'does' if count == 1 else 'do'} not: {self._examples(filled, stray, 5)}"
            f"{' and more' if count > 5 else ''}."
        )

    def _examples(self, filled: Filled, chosen: np.ndarray, most: int) -> str:
        rows = np.flatnonzero(np.append(chosen, False)[filled.codes])[:most].tolist()
        texts = [filled.texts[int(filled.codes[row])].as_py()[:40] for row in rows]
        return ", ".join(f"{t!r} ({p})" for t, p in zip(texts, self._places(rows), strict=True))


def _spread(values: np.ndarray, filled: Filled) -> np.ndarray:
    return np.append(values, np.nan)[filled.codes]


def _sorted_distinct(values: np.ndarray) -> np.ndarray:
    values = np.sort(values)  # several times faster than np.unique's hashing
    return values[np.append(True, values[1:] != values[:-1])] if len(values) else values


def _by_count(distinct: int, kind: str) -> str:
    return {0: "empty", 1: "constant"}.get(distinct, kind)


def _labels(filled: Filled, name: str, kind: str) -> tuple[Column, Profile]:
    """Codes in sorted order, equal only where the cells are."""
    ranks = to_numpy(pc.rank(filled.texts, tiebreaker="dense")).astype(np.int64) - 1
    distinct = int(ranks.max()) + 1
    states = sorted(set(filled.texts.to_pylist())) if distinct <= MAX_CATEGORIES else []
    column = Column(name, translate(filled.codes, ranks), tuple(states))
    return column, Profile(name, _by_count(distinct, kind), distinct, filled.missing)


def _categories(filled: Filled, role: Role) -> tuple[Column, Profile]:
    if len(filled.texts) > 10 * MAX_CATEGORIES:  # past what merging could mend
        return _too_many_categories(filled, role, len(filled.texts))
    column, merged = _merge_spellings(filled, role.name)
    if (count := len(column.labels)) > MAX_CATEGORIES:
        return _too_many_categories(filled, role, count)
    kind = _by_count(count, "categorical")
    return column, Profile(role.name, kind, count, filled.missing, merged)


def _merge_spellings(filled: Filled, name: str) -> tuple[Column, dict[str, list[str]]]:
    """One state for each group of spellings, named by the commonest, and what was merged."""
    texts = filled.texts.to_pylist()
    keys = [spelling_key(text) for text in texts]
    if len(set(keys)) == 1:  # case is all that tells AA, Aa and aa apart
        keys = texts
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    spellings = defaultdict(list)
    for key, text, spelling, count in zip(
        keys, texts, filled.spellings.to_pylist(), filled.counts.tolist(), strict=True
    ):
        groups[key][text] += count
        spellings[key].append(spelling)
    kept = {key: max(sorted(group), key=group.__getitem__) for key, group in groups.items()}
    code = {state: index for index, state in enumerate(sorted(kept.values()))}
    merged = {
        kept[key]: sorted(set(spellings[key]) - {kept[key]})
        for key in sorted(spellings)
        if len(spellings[key]) > 1
    }
    new_codes = np.array([code[kept[key]] for key in keys], dtype=int)
    return Column(name, translate(filled.codes, new_codes), tuple(code)), merged


def _too_many_categories(filled: Filled, role: Role, count: int) -> tuple[Column, Profile]:
    if role.unused:
        return _labels(filled, role.name, "identifier")
    raise TableError(
        f"column {role.name!r} has {count:,} categories, and the limit is {MAX_CATEGORIES:,}. "
        "Combine them or, unless it is the target, list the column under `drop:` in the study "
        "file.",
        keys=["drop"],
    )
