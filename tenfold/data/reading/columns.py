"""Decide what one column is, turn its cells into numbers or categories, and account for it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from tenfold.core.table import MISSING, Column, code_type, translate
from tenfold.data.arrow import to_numpy
from tenfold.data.reading import kinds
from tenfold.data.reading.categories import merge_spellings, ticked_or_blank
from tenfold.data.reading.cells import Cells, Filled, Numbers, Texts
from tenfold.data.reading.limits import MAX_CATEGORIES
from tenfold.data.reading.measurements import NumberReader
from tenfold.data.reading.numerals import marker_spellings, read_durations
from tenfold.data.reading.options import ReadOptions
from tenfold.errors import TableError

FEATURE_KINDS = ("numeric", "categorical")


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
    """What the study and the file say about a column."""

    name: str
    declared: str | None = None  # 'numeric' or 'categorical'
    unused: bool = False
    group: bool = False
    time: bool = False  # its values are compared with a holdout's start, so all are kept
    exact: bool = False
    unnamed_first: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)  # code: label, in order


class ColumnReader:
    """Types the columns of one file, and keeps the names of those that a reader should hear of."""

    def __init__(self, options: ReadOptions, numbers: NumberReader) -> None:
        self._markers, self._names = marker_spellings(options), set(options.not_missing) - {""}
        self._numbers = numbers
        self.durations: list[str] = []
        self.ticked: list[str] = []
        self.record_numbers: list[str] = []
        self.merged_groups = 0

    def read(self, cells: Cells, role: Role) -> tuple[Column, Profile]:
        if isinstance(cells, Numbers):
            column, profile = self._measurements(
                cells.values, Filled.of(cells.gaps, self._markers).missing, role
            )
        else:
            filled = self.filled(cells, role)
            column, profile = self._typed(filled, role)
            if role.group and not column.numeric:
                column = self._groups(filled, role)
                profile = replace(profile, distinct=int(column.values.max()) + 1, merged={})
        return self._with_ticks(column, profile, role)

    def as_given(self, column: Column, role: Role) -> tuple[Column, Profile]:
        """Categories that their source declares, of which none is a misspelling or a gap."""
        column = column.seen()
        column = column.recode(sorted(filter(None, column.labels)))
        gaps = np.count_nonzero(column.missing)
        count, missing = len(column.labels), {"": int(gaps)} if gaps else {}
        profile = Profile(role.name, _by_count(count, "categorical"), count, missing)
        return self._with_ticks(column, profile, role)

    def _with_ticks(self, column: Column, profile: Profile, role: Role) -> tuple[Column, Profile]:
        gappy = profile.kind == "constant" and profile.missing and (~column.missing).sum() > 1
        if gappy and not role.unused and role.declared != "numeric":
            self.ticked.append(role.name)
            return ticked_or_blank(column), Profile(role.name, "categorical", 2)
        return column, profile

    def filled(self, cells: Texts, role: Role, names: Collection[str] = ()) -> Filled:
        """The cells that are no gaps, with value labels in place of their codes."""
        if role.labels and role.declared != "numeric":
            cells = cells.renamed(lambda c: None if c in self._markers else role.labels.get(c))
        return Filled.of(cells, self._markers, self._names.union(names))

    def _typed(self, filled: Filled, role: Role) -> tuple[Column, Profile]:
        name, texts, total = role.name, filled.texts, int(filled.counts.sum())
        if role.time and np.isnan(self._numbers.values(name, filled, guess=True)).any():
            return _uninterpreted(filled, name, "date", most=total)
        if role.declared == "categorical":
            return categories(filled, role)
        if not role.declared and role.labels and set(texts.to_pylist()) <= {*role.labels.values()}:
            return categories(filled, role)
        if not role.declared and kinds.are_few_words(name, texts, total):  # the commonest case
            return categories(filled, role)
        values = self._numbers.values(name, filled, guess=role.unused)
        numeric = ~np.isnan(values)
        if not role.declared and len(texts) > 1 and (values[numeric] % 1 == 0).all():
            serials = numeric.all() and kinds.are_serials(texts, total)
            if serials or kinds.identified_by_name(name, len(texts), total):
                return _uninterpreted(filled, name, "identifier")
            if kinds.named_as_id(name):
                return categories(filled, role)
        if not numeric.any() and (role.declared or kinds.are_durations(texts)):
            values = read_durations(texts)
            numeric = ~np.isnan(values)
            if len(texts) and numeric.all():
                self.durations.append(name)
        if numeric.all():
            return self._measurements(filled.spread(values), filled.missing, role)
        if not role.declared and kinds.are_dates(texts):
            return _uninterpreted(filled, name, "date")
        stored = self._numbers.stored(name, texts).all()  # so the others are infinite
        if not role.unused and (
            role.declared
            or (stored and not role.labels)
            or kinds.are_spoilt_numbers(texts, filled.counts, numeric)
        ):
            codes = "`numeric:` (to keep its codes), " if role.labels else ""
            raise TableError(
                f"{self._numbers.strays(name, filled, values)} Mend the cells or, in the study "
                f"file, list them under `missing:`, or the column under {codes}`categorical:` or "
                "`drop:`. If their rows are no cases, set `lines:` to those that are.",
                keys=["missing", *(["numeric"] if codes else []), "categorical", "drop", "lines"],
            )
        kind = kinds.text_kind(texts, total)
        return (
            categories(filled, role)
            if kind == "categorical"
            else _uninterpreted(filled, name, kind)
        )

    def _groups(self, filled: Filled, role: Role) -> Column:
        """P01 and p01 are one patient. Merges are only counted, as a report must name nobody."""
        column, merged = merge_spellings(role.name, filled, role.exact)
        self.merged_groups = len(merged)
        return column if len(column.labels) <= MAX_CATEGORIES else replace(column, states=())

    def _measurements(
        self, values: np.ndarray, missing: dict[str, int], role: Role
    ) -> tuple[Column, Profile]:
        values = self._numbers.without_sentinels(values, missing)
        present = ~np.isnan(values)
        known = values if present.all() else values[present]
        distinct = _sorted_distinct(known)
        kind, column = _by_count(len(distinct), "numeric"), Column(role.name, values)
        if (
            kind == "numeric"
            and not (role.declared or role.time)
            and role.name not in self.durations
        ):
            if kinds.are_date_numbers(role.name, distinct):
                kind = "date"
            elif kinds.are_record_numbers(known, distinct, role.unnamed_first):
                kind = "identifier"
                self.record_numbers += [] if role.unused else [role.name]
        if kind in ("date", "identifier"):
            codes = np.where(present, distinct.searchsorted(values), MISSING)
            named = distinct.tolist() if len(distinct) <= MAX_CATEGORIES else []
            states = tuple(repr(value).removesuffix(".0") for value in named)
            column = Column(role.name, codes.astype(code_type(len(distinct))), states)
        return column, Profile(role.name, kind, len(distinct), missing)


def categories(filled: Filled, role: Role) -> tuple[Column, Profile]:
    count = len(filled.texts)
    if count <= 10 * MAX_CATEGORIES:  # or it is past what merging could mend
        column, merged = merge_spellings(role.name, filled, role.exact, [*role.labels.values()])
        if (count := len(column.labels)) <= MAX_CATEGORIES:
            kind = _by_count(count, "categorical")
            return column, Profile(role.name, kind, count, filled.missing, merged)
    if role.unused:
        return _uninterpreted(filled, role.name, "identifier")
    raise TableError(
        f"column {role.name!r} has {count:,} categories, and the limit is {MAX_CATEGORIES:,}. "
        "Combine them or, unless it is the target, list the column under `drop:` in the study "
        "file.",
        keys=["drop"],
    )


def _sorted_distinct(values: np.ndarray) -> np.ndarray:
    values = np.sort(values)  # several times faster than np.unique's hashing
    return values[np.append(True, values[1:] != values[:-1])] if len(values) else values


def _by_count(distinct: int, kind: str) -> str:
    return {0: "empty", 1: "constant"}.get(distinct, kind)


def _uninterpreted(
    filled: Filled, name: str, kind: str, most: int = MAX_CATEGORIES
) -> tuple[Column, Profile]:
    """Codes in sorted order, equal only where the cells are."""
    ranks = to_numpy(pc.rank(filled.texts, tiebreaker="dense")).astype(np.int64) - 1
    distinct = int(ranks.max()) + 1
    states = sorted(set(filled.texts.to_pylist())) if distinct <= most else []
    column = Column(name, translate(filled.codes, ranks), tuple(states))
    return column, Profile(name, _by_count(distinct, kind), distinct, filled.missing)
